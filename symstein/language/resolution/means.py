"""The forms that speak of a law: E[ ], risk, sure, bayes and Q."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from symstein.errors import Stuck
from symstein.language.resolution import matrices
from symstein.language.resolution.binders import bind
from symstein.language.resolution.resolver import Form, Resolver, check_count, variable_word
from symstein.language.resolution.scope import Facts, Scope, Typed
from symstein.language.resolution.terms import SCALAR, UNIT, Name, Sort, Term
from symstein.language.syntax.text import write_text
from symstein.language.syntax.tree import Refusal, Tree, call, number, wrap
from symstein.language.syntax.vocabulary import ARITY, Names
from symstein.models.named import MODELS, model_named

MAX_DRAWS = 10


def law(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    """A model. normal(v), which only a mean may name, has v times the claim's variance."""
    model = model_named(tree.text, len(tree.args)) if tree.op in ("name", "call") else None
    is_rescaled = (tree.op, tree.text, len(tree.args)) == ("call", "normal", 1)
    if model is None and not (is_rescaled and tree is not resolver.model.tree):
        *others, last = (model.signature for model in MODELS)
        raise Refusal(f"expected a model: {', '.join(others)} or {last}", tree.position)
    variable = Name.bound(model.variable, Sort.POSITIVE) if model and model.variable else None
    inside = resolver.binding(variable, tree, scope) if variable else scope
    parameters = [resolver.scalar(arg, replace(inside, argument=None)) for arg in tree.args]
    if variable and variable not in parameters[0].free:
        raise Refusal(
            f"this is a formula in {variable.word}, which it lacks", tree.args[0].position
        )
    for parameter in parameters:
        _check_parameter(parameter, is_rescaled, is_profile=variable is not None)
    resolver.understood[tree] = wrap("model", Tree(tree.op, tree.args, tree.text))
    scale = _scale(resolver, tree, scope)
    fields: dict[str, Any] = {"text": tree.text, "name": variable, "binds": [variable]}
    return resolver.term("law", tree, scope, scale, *parameters, **fields)


def _scale(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    """It is 1 unless it is declared, or the problem names sigma or u. Or it is a covariance."""
    names, outside = resolver.names, Scope(scope.source)
    if names.observation:
        typed = Typed(names.observation.parameters[1], names.observation.source)
        form = covariance if names.observation.has_covariance else Resolver.scalar
        variance = resolver.elsewhere(typed, outside, form)
        if variance.free != resolver.elsewhere(typed, scope, form).free:
            raise Stuck("the variance of the observation cannot follow a bound variable")
        if variance.is_matrix:
            return variance
        return resolver.term("call", tree, scope, variance, text="sqrt")
    if resolver.facts.words.isdisjoint((names.letter("sigma"), names.letter("u"))):
        return resolver.term("number", tree, scope, text="1")
    return resolver.implied("sigma", tree, outside)


def covariance(resolver: Resolver, tree: Tree, scope: Scope, size: str = "") -> Term:
    size = resolver.names.size(size)
    identity = resolver.term("identity", tree, scope, shape=(size, size))
    spread = matrices.square(resolver.value(tree, scope), tree)
    return matrices.alike([identity, spread], [tree, tree])[1]


def has_residual(names: Names, facts: Facts) -> bool:
    is_named = names.letter("u") in facts.words and names.role(names.letter("u")) == "u"
    return is_named or any(variable.is_residual for variable in names.variables.values())


def _check_parameter(parameter: Term, is_variance: bool, is_profile: bool) -> None:
    for name in sorted(parameter.free, key=str):
        # A length is rightly given in units of sigma, as R/sigma.
        if name.role == "sigma" and (is_profile or not _only_divides(name, parameter)):
            message = (
                f"a model is stated at scale 1, and is then scaled by {name.word}: "
                f"leave {name.word} out of it"
            )
            raise Refusal(message, parameter.position)
        if is_variance and name.is_data:
            raise Refusal("a model's variance cannot depend on x or u", parameter.position)
        if not is_variance and name.sort is Sort.VECTOR:
            raise Refusal("a model's parameters cannot depend on a vector", parameter.position)


def _only_divides(name: Name, term: Term) -> bool:
    if term.op == "over" or name not in term.free:
        return True
    return bool(term.args) and all(_only_divides(name, arg) for arg in term.args)


def law_in_force(resolver: Resolver, tree: Tree, scope: Scope, count: int = 1) -> Term:
    """The model after a semicolon; or else that of the mean around it, or of the problem."""
    if len(tree.args) > count:
        if tree.args[count].op != "given":
            message = f"{tree.text} takes 1 argument, and a model after ;"
            raise Refusal(message, tree.args[count].position)
        return law(resolver, tree.args[count].args[0], scope)
    return scope.law or resolver.elsewhere(resolver.model, scope, law)


def of_the_setting(resolver: Resolver, scope: Scope, *roles: str) -> list[Name]:
    """These names and the dimensions, on which a mean depends without naming them."""
    dimensions = ("p", "k") if has_residual(resolver.names, resolver.facts) else ("p",)
    for role in ("x", "sigma", "theta"):
        resolver.own(role, scope)
    return [resolver.own(role, scope) for role in (*roles, *dimensions)]


def average_over_data(resolver: Resolver, body: Term, scope: Scope) -> list[Name]:
    """The observation moves in a mean. It gives the names that the mean binds."""
    data = [resolver.free_name(resolver.names.letter(role)) for role in ("x", "u")]
    for which in data:
        linked = resolver.facts.linked(frozenset([which]))
        resolver.vary(which.word, body, scope, held=[name for name in linked if name.role])
    return data


def _draw_law(resolver: Resolver, tree: Tree, scope: Scope, variable: Name) -> Term:
    parameters = [resolver.scalar(arg, scope) for arg in tree.args]
    draw = resolver.term("draw", tree, scope, *parameters, text=tree.text, name=variable)
    resolver.law_of[variable] = draw.free
    return draw


def _draw(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    """Equal spellings are one variable, unless each is what a `let` of its own stands for."""
    if scope.draws is None:
        raise Refusal(f"{tree.text} is a random variable, so it stands inside E[ ]", tree.position)
    draw = _draw_law(resolver, tree, scope, Name.bound("w", Sort.RANDOM))
    spelling = write_text(tree), tuple(map(_structure, draw.args))
    owner = _owner(resolver, tree, scope)
    others = {key[1] for key in scope.draws if key[0] == spelling} - {owner}
    if others and not all(is_its_name for _, is_its_name in (owner, *others)):
        message = (
            f"{spelling[0]} also stands in a `let`, so this could be that variable or an "
            "independent one: declare each with ~"
        )
        raise Refusal(message, tree.position)
    if (spelling, owner) not in scope.draws and len(scope.draws) == MAX_DRAWS:
        raise Refusal(f"one E[ ] has at most {MAX_DRAWS} such random variables", tree.position)
    return resolver.named(scope.draws.setdefault((spelling, owner), draw).variable, tree, scope)


def _structure(term: Term) -> tuple[Any, ...]:
    term = term.bare
    return term.op, term.text, term.name, term.order, *map(_structure, term.args)


def _owner(resolver: Resolver, draw: Tree, scope: Scope) -> tuple[str, bool]:
    """The `let` in which a variable is spelt, and whether that stands for a multiple of it."""
    if not scope.expanding:
        return "", False
    body = resolver.names.definitions[scope.expanding[-1]].body.bare
    factors = [factor.bare for factor in body.args] if body.op == "mul" else [body]
    return scope.expanding[-1], draw in factors


def declared_draw(resolver: Resolver, variable: Name, tree: Tree, scope: Scope) -> Term:
    """The law that ~ gave a variable, as it reads under the binders here."""
    declared = resolver.names.variables[variable.word]
    forms: list[Form] = [Resolver.vector if declared.is_vector else Resolver.scalar]
    forms += [covariance if declared.has_covariance else Resolver.scalar, Resolver.scalar]
    parameters = [
        resolver.elsewhere(Typed(parameter, declared.source), replace(scope, draws=None), form)
        for parameter, form in zip(declared.parameters, forms, strict=False)
    ]
    if variable.sort is Sort.RANDOM_VECTOR and not declared.is_vector:
        ones = resolver.implied("ones", tree, scope)
        parameters[0] = resolver.term("mul", tree, scope, parameters[0], ones, is_vector=True)
    if any(parameter.is_random for parameter in parameters):
        raise Refusal(f"the law of {variable.word} names a random variable", tree.position)
    return resolver.term("draw", tree, scope, *parameters, text=declared.family, name=variable)


def _declared_variable(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    variable = resolver.free_name(tree.text)
    draw = declared_draw(resolver, variable, tree, Scope(scope.source))
    resolver.law_of[variable] = draw.free
    if not resolver.names.variables[tree.text].is_residual:
        return resolver.in_its_shape(variable, tree, scope)
    # It is its multiple of |u|^2, in units of the observation's variance.
    length = resolver.term("call", tree, scope, resolver.implied("u", tree, scope), text="norm")
    per_scale = resolver.term("over", tree, scope, _scale(resolver, tree, scope))
    unit = resolver.term("mul", tree, scope, length, per_scale)
    square = resolver.term("pow", tree, scope, unit, resolver.value(number(2), scope))
    resolver.law_of[resolver.own("u", scope)] = draw.free
    multiple = resolver.term("mul", tree, scope, draw.args[0], square)
    return resolver.term("group", tree, scope, multiple, text=tree.text)


def declared_draws(resolver: Resolver, bodies: list[Term], tree: Tree, scope: Scope) -> list[Term]:
    """A mean is over every declared variable that its body names."""
    named = {name for body in bodies for name in body.free if name.is_random}
    variables = sorted((name for name in named if not (name.binder or name.is_data)), key=str)
    for variable in variables:
        for body in bodies:
            resolver.vary(variable.word, body, scope, held=named)
    return [declared_draw(resolver, variable, tree, scope) for variable in variables]


def _over_named_variable(resolver: Resolver, tree: Tree, given: Tree, scope: Scope) -> Term:
    """E[e; w ~ chi2(n)]: a mean over w alone."""
    typed = given.args[-1]
    if given.text != "~" or typed.op != "call" or typed.text not in ("chi2", "poisson"):
        raise Refusal("expected a variable and its law, such as w ~ chi2(p)", given.position)
    check_count(typed, *ARITY[typed.text])
    variable = Name.bound(variable_word(given.args[0]), Sort.RANDOM)
    draw = _draw_law(resolver, typed, scope, variable)
    body, _ = bind(resolver, variable, tree.args[0], scope, draws=None)
    fields = {"name": variable, "is_vector": body.is_vector, "binds": [variable]}
    return resolver.term("mean over", tree, scope, body, draw, **fields)


def _expectation(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    if tree.args[-1].op == "given" and tree.args[-1].args[0].op == "chain":
        return _over_named_variable(resolver, tree, tree.args[-1].args[0], scope)
    return mean_of(resolver, tree, scope, lambda inside: resolver.value(tree.args[0], inside))


def mean_of(resolver: Resolver, tree: Tree, scope: Scope, read: Callable[[Scope], Term]) -> Term:
    model, draws = law_in_force(resolver, tree, scope), dict[Any, Term]()
    inside = replace(scope, argument=None, is_differentiated=False, law=model, draws=draws)
    outer, variance = scope.bound.get("V"), None
    is_taken = "V" in resolver.names or (outer and outer.bare.name not in resolver.law_of)
    if is_mixture(model) and not is_taken:
        variance = Name.bound("V", Sort.RANDOM)
        resolver.law_of[variance] = model.free - model.args[0].free
        inside = resolver.binding(variance, tree, inside)
    body = read(inside)
    draws |= {(draw.name, ""): draw for draw in declared_draws(resolver, [body], tree, scope)}
    binds = [*average_over_data(resolver, body, scope), variance]
    binds += [draw.variable for draw in draws.values()]
    if body.free.isdisjoint(binds) and tree.text == "E":
        check_nothing_is_meant_to_be_random(resolver, tree, body)
    needs = of_the_setting(resolver, scope) if body.has_data else []
    if any(name.sort is Sort.RANDOM_VECTOR for name in body.free):
        needs.append(resolver.own("p", scope))
    if any(name.role == "x" for name in body.free):
        needs.append(resolver.own("theta", scope))
    fields = {"name": variance, "is_vector": body.is_vector, "binds": binds, "needs": needs}
    model = model if body.has_data else without_covariance(model)
    mean = resolver.term("E", tree, scope, body, model, *draws.values(), **fields)
    if not (body.has_data or variance in body.free):
        mean.free = body.free.union(needs, *(draw.free for draw in draws.values())) - {*binds}
    return mean


def without_covariance(model: Term) -> Term:
    """For what does not depend on it."""
    if not model.args[0].is_matrix:
        return model
    return replace(model, args=(Term("number", text="1"),), free=frozenset())


def is_mixture(model: Term) -> bool:
    named = model_named(model.text, len(model.args) - 1)
    return named is not None and named.draws_a_variance


def check_nothing_is_meant_to_be_random(resolver: Resolver, tree: Tree, body: Term) -> None:
    for name in sorted(body.free, key=str):
        if name.sort is Sort.REAL and not name.binder and name.word not in resolver.names:
            message = (
                f"nothing in this mean is random: give {name.word} a law, as in "
                f"`{name.word} ~ chi2(n)`, or declare `real {name.word}`; and put all that is "
                "averaged in square brackets"
            )
            raise Refusal(message, tree.position)
        if name.sort is Sort.VECTOR and name.word in ("Y", "Z", "W", "y", "z", "eps"):
            message = f"nothing in this mean is random: give {name.word} a law, with ~"
            raise Refusal(message, tree.position)


def _as_means(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    """Var, Cov and P, by their definitions."""

    def mean(body: Tree) -> Tree:
        return call("E", body, position=tree.position)

    first, last = (wrap("group", arg) for arg in (tree.args[0], tree.args[-1]))
    if tree.text == "Pr":
        events = (call("ind", event, position=tree.position) for event in tree.args)
        meaning = mean(wrap("mul", *events) if len(tree.args) > 1 else next(events))
    elif has_vectors(resolver, tree, scope):
        return of_vectors(resolver, tree, scope, mean)
    else:
        joint, apart = mean(wrap("mul", first, last)), wrap("mul", mean(first), mean(last))
        meaning = wrap("add", joint, wrap("neg", apart))
    term = resolver.value(meaning, scope)
    if term.is_vector:
        raise Refusal("this event is about a vector: write count(...), or x_i", tree.position)
    return term


def has_vectors(resolver: Resolver, tree: Tree, scope: Scope) -> bool:
    shapes = [resolver.value(arg, replace(scope, draws={})).shape for arg in tree.args]
    if any(shape[1] != UNIT for shape in shapes):
        raise Refusal("a variance is of a scalar or a vector", tree.position)
    return shapes != [SCALAR] * len(shapes)


def of_vectors(resolver: Resolver, tree: Tree, scope: Scope, mean: Callable[[Tree], Tree]) -> Term:
    """Cov(v, w) is E[v*w'] - E[v]*E[w]'."""
    first, last = (wrap("group", arg) for arg in (tree.args[0], tree.args[-1]))
    turned = "transpose" if resolver.value(last, replace(scope, draws={})).is_vector else "group"
    joint = mean(wrap("mul", first, wrap(turned, last)))
    apart = wrap("mul", mean(first), wrap(turned, mean(last)))
    return resolver.value(wrap("add", joint, wrap("neg", apart)), scope)


def declared_loss(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    """The loss of any estimate, which is its `name`."""
    loss = resolver.names.loss
    assert loss
    estimate = Name.bound(loss.parameters[0], Sort.VECTOR)
    given = {estimate.word: resolver.named(estimate, tree, scope)}
    body = resolver.elsewhere(Typed(loss.body, loss.source), scope, Resolver.scalar, given)
    return resolver.term("loss", tree, scope, body, name=estimate, binds=[estimate])


def estimator(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    """An estimate of theta. Of a scalar, it is a vector of one coordinate too."""
    if not resolver.names.is_scalar:
        return resolver.vector(tree, scope)
    factors = resolver.scalar(tree, scope), resolver.implied("ones", tree, scope)
    return resolver.term("mul", tree, scope, *factors, is_vector=True)


def _normal_law(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    model = law_in_force(resolver, tree, scope)
    if model.text != "normal":
        raise Refusal(f"{tree.text} is defined under the normal model only", tree.position)
    if len(model.args) > 1:
        message = f"{tree.text} could be meant for the claim's variance, or for that of normal(v)"
        raise Stuck(message)
    return model


def _sure(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    needs, model = of_the_setting(resolver, scope, "x"), _normal_law(resolver, tree, scope)
    rule = estimator(resolver, tree.args[0], replace(scope, argument=None, draws=None))
    # With matrices, a quadratic loss has its own.
    losses = (
        [declared_loss(resolver, tree, scope)]
        if resolver.names.loss and not resolver.names.is_scalar
        else []
    )
    is_declined = bool(resolver.names.loss) and not any(t.has_matrices for t in (model, *losses))
    if is_declined or any(name.is_random and not name.is_data for name in rule.free):
        raise Refusal(
            "sure is for squared error, and a rule in the observation alone", tree.position
        )
    resolver.vary(needs[0].word, rule, scope)
    return resolver.term("sure", tree, scope, rule, model, *losses, needs=needs)


def _bayes(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    needs, model = of_the_setting(resolver, scope, "x"), _normal_law(resolver, tree, scope)
    if resolver.names.is_scalar or resolver.names.loss:
        raise Refusal("bayes is for a vector under squared error", tree.position)
    prior = resolver.scalar(tree.args[0], replace(scope, argument=None, draws=None))
    theta = resolver.own("theta", scope)
    if theta not in prior.free:
        resolver.vary(theta.word, prior, scope)
    fields = {"is_vector": True, "binds": [theta], "needs": needs}
    return resolver.term("bayes", tree, scope, prior, model, **fields)


def _of_the_generator(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    needs = of_the_setting(resolver, scope) if tree.text == "Q" else []
    point, model = resolver.scalar(tree.args[0], scope), law_in_force(resolver, tree, scope)
    return resolver.term(tree.text, tree, scope, point, model, needs=needs)


FUNCTIONS: dict[str, Form] = {
    "E": _expectation,
    "chi2": _draw,
    "poisson": _draw,
    "~": _declared_variable,
    **dict.fromkeys(("Var", "Cov", "Pr"), _as_means),
    "sure": _sure,
    "bayes": _bayes,
    "Q": _of_the_generator,
    "density": _of_the_generator,
}
