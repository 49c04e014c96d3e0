"""Conditional means, marginals and risks, over variables whose laws may name one another."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from symstein.errors import InputError, Stuck
from symstein.language.resolution import means, risks
from symstein.language.resolution.families import COUNTS, links
from symstein.language.resolution.resolver import Form, Resolver, check_count, is_zero
from symstein.language.resolution.scope import Scope, Typed
from symstein.language.resolution.targets import check_the_mean_is_meant
from symstein.language.resolution.terms import Name, Sort, Term
from symstein.language.syntax.text import write_text
from symstein.language.syntax.tree import GIVEN, Refusal, Tree, call, name, number, wrap
from symstein.language.syntax.vocabulary import ARITY, Drawn, Names

# Each variable that is given, by its word, or sum of variables, with its value.
Given = dict[str | Tree, Tree]


def _parents(names: Names, word: str) -> set[str]:
    return set(names.hierarchy[word].words & names.hierarchy.keys() - {word})


def _with_ancestors(names: Names, words: Iterable[str]) -> list[str]:
    found = set(words)
    for word in reversed(names.hierarchy):
        found |= _parents(names, word) if word in found else set()
    return [word for word in names.hierarchy if word in found]


def _data(names: Names) -> list[str]:
    """The variables on which no law depends."""
    parents = {parent for word in names.hierarchy for parent in _parents(names, word)}
    return [word for word in names.hierarchy if word not in parents]


def _random_words(names: Names, term: Term) -> set[str]:
    return {which.word for which in term.free if not which.binder} & names.hierarchy.keys()


def _inside(resolver: Resolver, scope: Scope, given: Given) -> Scope:
    """Under a mean a variable is itself, though a binder around the mean may give it a value."""
    words = resolver.names.hierarchy.keys() & set(given)
    return replace(
        scope,
        bound={word: term for word, term in scope.bound.items() if word not in words},
        hidden={word: term for word, term in scope.hidden.items() if word not in words},
        parameters=scope.parameters - words,
        argument=None,
        is_differentiated=False,
        draws=None,
    )


def _parameters(resolver: Resolver, word: str, law: Drawn, tree: Tree, scope: Scope) -> list[Term]:
    if law.family == "default":
        model = means.law_in_force(resolver, call("E", position=tree.position), scope)
        if model.text != "normal" or len(model.args) > 1:
            raise Stuck("a prior is worked out under the normal model only")
        square = resolver.term("pow", tree, scope, model.args[0], resolver.value(number(2), scope))
        return [resolver.implied("theta", tree, scope), square]
    trees = [
        call("vec", each, name(law.index), position=each.position) if law.index else each
        for each in law.parameters
    ]
    has_mean_vector = law.family == "N" and law.is_vector
    forms: list[Form] = [Resolver.vector if has_mean_vector else Resolver.scalar]
    forms += [Resolver.scalar] * 2
    if law.has_covariance:
        forms[1] = partial(means.covariance, size="".join(resolver.names.sizes_of(word)))
    return [
        resolver.elsewhere(Typed(each, law.source), scope, Resolver.vector if law.index else form)
        for each, form in zip(trees, forms, strict=False)
    ]


def is_unknown_density(names: Names, word: str, law: Drawn) -> bool:
    density = law.parameters[0].bare if law.family == "prior" and law.parameters else number(1)
    is_applied = density.op == "call" and names.kind(density.text) == "function"
    return is_applied and [write_text(arg) for arg in density.args] == [word]


def _family(resolver: Resolver, word: str, tree: Tree, scope: Scope) -> Term:
    law, names = resolver.names.hierarchy[word], resolver.names
    if word in scope.bound:
        raise Stuck(f"{word} is random here, so it cannot be a bound variable")
    text = f"{'N' if law.family == 'default' else law.family} {law.keyword}".strip()
    if is_unknown_density(names, word, law):
        text = f"density {law.keyword}"
    if text == "density line" and law.is_vector:
        # An unknown function of a vector is known as one of x.
        unknown = Name(law.parameters[0].bare.text, Sort.POTENTIAL)
        point = resolver.named(resolver.free_name(word), tree, scope)
        parameters = [resolver.term("apply", tree, scope, point, name=unknown, needs=[unknown])]
    else:
        parameters = _parameters(resolver, word, law, tree, scope)
    for parameter in parameters:
        if (parameter.has_data and not _random_words(names, parameter)) or parameter.indices:
            raise Refusal(f"the law of {word} names a variable that has no law", tree.position)
        if not _random_words(names, parameter) <= law.words:
            raise Stuck(f"the law of {word} names a random variable only through a mean")
    if law.family == "prior" and _parents(names, word):
        raise Stuck(f"the missing factor in the density of {word} may depend on a random variable")
    variable = resolver.free_name(word)
    return resolver.term("family", tree, scope, *parameters, text=text, name=variable)


def _over_hierarchy(
    resolver: Resolver, op: str, tree: Tree, scope: Scope, body: Term, given: Given
) -> Term:
    names, inside = resolver.names, _inside(resolver, scope, given)
    if any(which.is_random and which.word not in names.hierarchy for which in body.free):
        raise Stuck("a mean under these laws cannot be taken over the residual, or a second x")
    sums = {key: resolver.scalar(key, inside) for key in given if isinstance(key, Tree)}
    named = (word for term in (body, *sums.values()) for word in _random_words(names, term))
    words = _with_ancestors(names, {*named, *(key for key in given if isinstance(key, str))})
    laws = [_family(resolver, word, tree, inside) for word in words]
    values = []
    for word, typed in given.items():
        if isinstance(word, Tree):
            value = resolver.scalar(typed, scope)
            text = "itself" * (typed is word)
            values.append(resolver.term("given sum", tree, scope, value, sums[word], text=text))
            continue
        read = resolver.vector if names.hierarchy[word].is_vector else resolver.scalar
        value, variable = read(typed, scope), resolver.free_name(word)
        values.append(resolver.term("given", tree, scope, value, name=variable))
    term = resolver.term(op, tree, scope, body, *laws, *values, is_vector=body.is_vector)
    inner = body.free.union(*(part.free for part in (*laws, *sums.values())))
    inner -= {law.variable for law in laws}
    if len(names.hierarchy) == 2 and not any(which.binder for law in laws for which in law.free):
        term.text = "one marginal"
    term.free = inner.union(*(value.args[0].free for value in values))
    if any(law.variable.sort is Sort.VECTOR for law in laws):
        term.free |= {resolver.own("p", scope)}
    return term


def _mean(
    resolver: Resolver, tree: Tree, scope: Scope, given: Given, read: Callable[[Scope], Term]
) -> Term:
    body = read(_inside(resolver, scope, given))
    return _over_hierarchy(resolver, "conditional mean", tree, scope, body, given)


def _of_formula(resolver: Resolver, tree: Tree, scope: Scope, given: Given) -> Term:
    check_count(tree, 1, 1)
    term = _mean(resolver, tree, scope, given, lambda inside: resolver.value(tree.args[0], inside))
    if len(term.args) == 1:
        means.check_nothing_is_meant_to_be_random(resolver, tree, term.args[0])
    return term


def _expectation(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    """One that draws its own variables, as in E[1/(1 + poisson(m))], is read as in any setting."""
    draws = {part.text for part in tree.walk() if part.op == "call"} & {"poisson", "chi2"}
    if not draws:
        return _of_formula(resolver, tree, scope, {})
    term = means.FUNCTIONS["E"](resolver, tree, scope)
    if _random_words(resolver.names, term) or term.averages_data:
        raise Stuck("a mean cannot be over declared variables and unnamed ones together")
    return term


def _conditional(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    """Given variables, their values, or events."""
    names, (mean, *conditions) = resolver.names, tree.args
    if mean.op != "call" or mean.text not in ("E", "Pr", "Var", "Cov"):
        raise Refusal("only E, P, Var and Cov take a condition", tree.position)
    check_count(mean, *ARITY[mean.text])
    if mean.text != "E":
        return _by_definition(resolver, mean, scope, conditions)
    given: Given = {}
    events = []
    parts = (part.args if part.bare.op == "and" else [part] for part in map(_bare, conditions))
    for part in (each.bare for listed in parts for each in listed):
        left = part.args[0].bare if (part.op, part.text) == ("chain", "=") else part
        if left.op == "name" and left.text in names.hierarchy and left.text not in given:
            given[left.text] = value = part if left is part else part.args[1]
            if left is not part and _random_words(names, resolver.value(value, scope)):
                raise Stuck("a variable can be given a value only if that is not random")
        elif _is_a_sum(resolver, left, part, scope):
            given[left] = part if left is part else part.args[1]
        elif part.op in ("chain", "or"):
            events.append(part)
        elif not _is_a_parameter(names, part):
            advice = "a declared variable, such as K, or a sum of some; its value; or an event"
            message = f"what is given must be {advice}" if names.hierarchy else _NO_PRIOR
            raise Refusal(message, part.position)
    if not (events or given):
        return resolver.value(mean, scope)
    if not events:
        term = _of_formula(resolver, mean, scope, given)
        is_subscript = conditions[0].position == mean.position
        if is_subscript and _random_words(names, term.args[0]) == {word := conditions[0].text}:
            advice = f"write E[...] or E[... | {word}]"
            raise Refusal(f"this could be a mean over {word}, or given it: {advice}", mean.position)
        return term
    for event in (each for part in events for each in part.walk() if each.op == "chain"):
        sides = [resolver.value(side, replace(scope, draws={})) for side in event.args]
        words = {which for side in sides for which in side.free}
        drawn = [w for w in words if w.is_random or w.word in names.hierarchy]
        if not drawn:
            message = "nothing in this condition is random: state it among the assumptions"
            raise Refusal(message, event.position)
        is_null = "=" in event.text.split() and not all(which.is_whole for which in drawn)
        if is_null or any(side.is_vector for side in sides):
            raise Stuck("this event may have no probability: give a variable, as in E[e | T = t]")
    indicator = wrap("group", call("ind", wrap("and", *events) if events[1:] else events[0]))
    weighted = wrap("mul", indicator, wrap("group", mean.args[0]))
    others = [_as_condition(word, value) for word, value in given.items()]
    top, bottom = (
        _given(call("E", body, *mean.args[1:], position=tree.position), others)
        for body in (weighted, indicator)
    )
    return resolver.value(wrap("mul", top, wrap("over", bottom)), scope)


_NO_PRIOR = "a variable can be given only where some law depends on another, as under a prior"


def _is_a_sum(resolver: Resolver, left: Tree, condition: Tree, scope: Scope) -> bool:
    """Whether a formula in several variables, or in a vector, is given, or has a fixed value."""
    names = resolver.names
    if left.op in ("chain", "or") or not names.hierarchy:
        return False
    term = resolver.value(left, replace(scope, draws={}))
    words = _random_words(names, term)
    if term.is_vector or term.indices or not words:
        return False
    if left is not condition and _random_words(names, resolver.value(condition.args[1], scope)):
        return False
    return len(words) > 1 or names.hierarchy[words.pop()].is_vector


def _as_condition(key: str | Tree, value: Tree) -> Tree:
    left = name(key) if isinstance(key, str) else key
    is_itself = value is key or (value.op, value.text) == ("name", key)
    return value if is_itself else Tree("chain", (left, value), "=", value.position)


def _bare(tree: Tree) -> Tree:
    return tree.bare


def _is_a_parameter(names: Names, tree: Tree) -> bool:
    """To be given what is fixed changes nothing."""
    word = tree.text
    if tree.op != "name" or word in (*names.variables, *names.hierarchy, *names.definitions):
        return False
    laws = (part.text for law in names.laws for part in law.args[1].walk())
    return names.role(word) in ("theta", "sigma") or word in laws


def _given(mean: Tree, conditions: Sequence[Tree]) -> Tree:
    return call(GIVEN, mean, *conditions, position=mean.position) if conditions else mean


def _by_definition(
    resolver: Resolver, tree: Tree, scope: Scope, given: Sequence[Tree] = ()
) -> Term:
    """Var, Cov and P."""

    def mean(body: Tree) -> Tree:
        return _given(call("E", body, position=tree.position), given)

    first, last = (wrap("group", arg) for arg in (tree.args[0], tree.args[-1]))
    if tree.text == "Pr":
        events = [call("ind", event, position=tree.position) for event in tree.args]
        meaning = mean(wrap("mul", *events) if events[1:] else events[0])
    elif means.has_vectors(resolver, tree, scope):
        return means.of_vectors(resolver, tree, scope, mean)
    else:
        joint = wrap("pow", first, number(2)) if tree.text == "Var" else wrap("mul", first, last)
        meaning = wrap("add", mean(joint), wrap("neg", wrap("mul", mean(first), mean(last))))
    term = resolver.value(meaning, scope)
    if term.is_vector:
        raise Refusal("this event is about a vector: write count(...), or x_i", tree.position)
    return term


def _observations(names: Names) -> list[str]:
    """x if there is one; or else the vectors on which no law depends, or else the scalars."""
    data = _data(names)
    vectors = [word for word in data if names.hierarchy[word].is_vector]
    return [word for word in data if word in ("x", "X")] or vectors or data


def _marginal(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    found = _observations(resolver.names)
    named = {part.text for part in tree.args[0].walk()} & resolver.names.hierarchy.keys()
    if len(named) == 1 and (word := named.pop()) in _data(resolver.names):
        found = [word]
    elif (named and not named <= {*found}) or len(found) != 1:
        raise Refusal("marginal is the density of one observation: name it", tree.position)
    one = resolver.value(number(1), scope)
    return _over_hierarchy(resolver, "marginal", tree, scope, one, {found[0]: tree.args[0]})


def _target(resolver: Resolver, rule: Term, tree: Tree, scope: Scope) -> Term:
    names = resolver.names
    laws = {word: names.hierarchy[word] for word in _observations(names)}
    texts = {write_text(law.parameters[0]) if law.parameters else "" for law in laws.values()}
    has_mean = all(
        law.family in ("N", "default")
        or (law.family, law.parameters[0].bare.op) == ("Poisson", "name")
        for law in laws.values()
        if law.parameters or law.family == "default"
    )
    if len(texts) != 1 or not has_mean or any(law.family == "prior" for law in laws.values()):
        raise Refusal("what is estimated is in doubt here: declare loss(d) = ...", tree.position)
    word, law = next(iter(laws.items()))
    mean = law.parameters[0] if law.parameters else name(names.letter("theta"))
    check_the_mean_is_meant(names, word, mean, tree.args[0])
    target = _parameters(resolver, word, law, tree, scope)[0]
    if target.op == "vec" and not rule.is_vector and not target.args[0].indices:
        # A number estimates the mean that the coordinates share.
        target = resolver.elsewhere(Typed(law.parameters[0], law.source), scope, Resolver.scalar)
    if target.is_vector != rule.is_vector and not is_zero(rule):
        shape = "vector" if law.is_vector else "scalar"
        raise Refusal(f"the mean of {word} is a {shape}, and this estimate is not", tree.position)
    return target


def _rule(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    rule, names = resolver.value(tree, scope), resolver.names
    for word in sorted(_random_words(names, rule) - {*_data(names)}):
        message = f"{word} is a parameter of another law, so an estimator cannot name it"
        raise Refusal(message, tree.position)
    return rule


def _expected_loss(resolver: Resolver, tree: Tree, scope: Scope, given: Given) -> tuple[Term, Term]:
    """The mean loss, and the rule as it stands in the loss."""
    check_count(tree, 1, 1)
    rules, is_of_data = list[Term](), tree.text in ("admissible", "minimax")

    def incurred(inside: Scope) -> Term:
        rule, loss = _rule(resolver, tree.args[0], inside), resolver.names.loss
        # A constant rule too has its risk under the law of the data.
        rule.free |= {*map(resolver.free_name, _data(resolver.names))} if is_of_data else set()
        rules.append(rule)
        if loss:
            typed, estimate = Typed(loss.body, loss.source), {loss.parameters[0]: rule}
            return resolver.elsewhere(typed, inside, Resolver.scalar, estimate)
        error = wrap("add", name("#d", tree.position), wrap("neg", name("#t", tree.position)))
        target = _target(resolver, rule, tree, inside)
        size = wrap("norm", error) if target.is_vector else wrap("group", error)
        typed = Typed(wrap("pow", size, number(2)), scope.source)
        return resolver.elsewhere(typed, inside, Resolver.scalar, {"#d": rule, "#t": target})

    term = _mean(resolver, tree, scope, given, incurred)
    if term.indices:
        raise Refusal("a loss is a number: sum it over the coordinates", tree.position)
    return term, rules[0]


def _is_canonical(names: Names) -> bool:
    """Whether, with its parameters held fixed, this is the setting of x and theta."""
    x = names.letter("x")
    if _data(names) != [x]:
        return False
    law = names.hierarchy[x]
    theta = names.letter("theta") + (f"_{law.index}" if law.index else "")
    return law.family == "default" or write_text(law.parameters[0]) == theta


def _of_the_observation(form: Form) -> Form:
    def checked(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
        if not _is_canonical(resolver.names):
            raise Stuck(f"`{tree.text}` is decided for a normal vector about its mean")
        for arg in tree.args if tree.text != "bayes" else ():
            _rule(resolver, arg, replace(scope, argument=None))
        return form(resolver, tree, scope)

    return checked


def _risk(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    names = resolver.names
    if _is_canonical(names):
        return _of_the_observation(risks.risk)(resolver, tree, scope)
    return _expected_loss(resolver, tree, scope, _fixed(names, tree))[0]


def _fixed(names: Names, tree: Tree) -> Given:
    return {word: name(word, tree.position) for word in names.hierarchy if word not in _data(names)}


def _bayes_risk(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    if len(_data(resolver.names)) == len(resolver.names.hierarchy):
        return _without_prior(resolver, tree, scope)
    return _expected_loss(resolver, tree, scope, {})[0]


def _fills_its_range(names: Names, word: str) -> bool:
    """Whether a prior reaches every value that the parameter can have."""
    law = names.hierarchy[word]
    children = [each for other, each in names.hierarchy.items() if word in _parents(names, other)]
    if law.family in ("N", "prior"):
        return True
    if law.family == "Beta" or (law.family, *map(write_text, law.parameters)) == (
        "Uniform",
        "0",
        "1",
    ):
        return all(child.family in COUNTS[1:] for child in children)
    located = (
        child.family == "default"
        or any(part.text.partition("_")[0] == word for part in child.parameters[0].walk())
        for child in children
        if child.family in ("N", "default", "Uniform")
    )
    return law.family in ("Gamma", "InverseGamma", "chi2") and not any(located)


def _is_a_proper_bayes_rule(names: Names, rule: Term) -> bool:
    """Whether it is the posterior mean of a normal mean, given the one observation."""
    (word, *others), rule = _data(names), rule.bare
    law, given = names.hierarchy[word], [part for part in rule.args if part.op.startswith("given")]
    if others or names.loss or law.family not in ("N", "default") or rule.op != "conditional mean":
        return False
    centre = write_text(law.parameters[0]) if law.parameters else names.letter("theta")
    target = rule.args[0].bare
    if target.op != "name" or _parents(names, word) != {target.variable.word}:
        return False
    is_proper = not any(e.family == "prior" and e.parameters for e in names.hierarchy.values())
    in_variance = {part.text for tree in law.parameters[1:] for part in tree.walk()}
    return (
        is_proper
        and centre in (target.variable.word, f"{target.variable.word}_{law.index}")
        and centre not in in_variance
        and [(p.op, p.name and p.name.word) for p in given] == [("given", word)]
        and given[0].args[0].is_name(given[0].variable)
    )


def risk_statement(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    """minimax, dominates or admissible."""
    if not resolver.names.hierarchy:
        return risks.risk_statement(resolver, tree, scope)
    names, data = resolver.names, _data(resolver.names)
    parameters = sorted({parent for word in data for parent in _parents(names, word)})
    for narrow in (word for word in parameters if not _fills_its_range(names, word)):
        raise Stuck(f"`{tree.text}` is about every {narrow}, so leave out a prior that has fewer")
    if tree.text != "dominates":
        check_count(tree, 1, 1)
        if data[1:] or (tree.text == "admissible" and parameters[1:]):
            raise Stuck(f"`{tree.text}` is decided for one observation, and one unknown parameter")
        rule = _rule(resolver, tree.args[0], replace(scope, argument=None))
        if tree.text == "admissible" and _is_a_proper_bayes_rule(names, rule):
            mass = _mean(
                resolver, tree, scope, {}, lambda inside: _one(resolver, tree, inside, data)
            )
            return resolver.term("of a Bayes rule", tree, scope, mass)
    if _is_canonical(names):
        return _of_the_observation(risks.risk_statement)(resolver, tree, scope)
    if tree.text == "dominates":
        each = (_risk(resolver, call("risk", d, position=tree.position), scope) for d in tree.args)
        return resolver.term("smaller risk", tree, scope, *each)
    risk, rule = _expected_loss(resolver, tree, scope, _fixed(names, tree))
    term = resolver.term("of a procedure", tree, scope, risk, rule, text=tree.text)
    term.free = risk.free
    return term


def _one(resolver: Resolver, tree: Tree, scope: Scope, words: Iterable[str]) -> Term:
    """The number 1, as a formula in some variables."""
    one = resolver.value(number(1), scope)
    return resolver.term("group", tree, scope, one, needs=map(resolver.free_name, words))


def _without_prior(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    message = f"{tree.text} needs a prior among the assumptions, such as theta ~ N(0, A*I)"
    raise Refusal(message, tree.position)


def averaged(term: Term) -> set[Name]:
    """The variables of a hierarchy over which some part of a term is a mean."""
    found: set[Name] = set()
    for part in (part for part in term.walk() if part.op in ("conditional mean", "marginal")):
        given = {arg.variable for arg in part.args[1:] if arg.op == "given"}
        found |= {arg.variable for arg in part.args[1:] if arg.op == "family"} - given
    return found


def check_unrestricted(
    terms: Sequence[Term], assumed: Iterable[tuple[Tree, Term]], names: Names
) -> None:
    """A mean is over all the values of a variable, so no assumption may pick out some."""
    moving = set().union(*map(averaged, terms))
    supports = (link for law in names.hierarchy.values() for t in law.support for link in links(t))
    implied = {(lo, sign, hi) for lo, op, hi in supports for sign in (op, "<=")}
    for tree, term in assumed:
        restricted = sorted(which.word for which in term.free & moving)
        is_everywhere = restricted == [names.letter("x")] and term.has_unknowns
        is_its_mean = (
            tree.bare.op == "chain" and tree.bare.text == "=" and _names_the_mean(tree, names)
        )
        if restricted and not (is_everywhere or is_its_mean or set(links(tree)) <= implied):
            message = (
                f"this restricts {restricted[0]}, which a mean takes over all its values: "
                "inside the mean write ind(...), or condition on it with |"
            )
            raise InputError(message, term.source, term.position)


def _names_the_mean(tree: Tree, names: Names) -> bool:
    """The mean of the observation has a letter of its own, which is assumed equal to it."""
    word = write_text(tree.bare.args[0])
    return word == names.letter("theta") and word not in names.spelling.named


FUNCTIONS: dict[str, Form] = {
    GIVEN: _conditional,
    **dict.fromkeys(("marginal", "bayes_risk"), _without_prior),
}
IN_A_HIERARCHY: dict[str, Form] = {
    "E": _expectation,
    **dict.fromkeys(("Var", "Cov", "Pr"), _by_definition),
    **{word: _of_the_observation(means.FUNCTIONS[word]) for word in ("sure", "bayes")},
    "marginal": _marginal,
    "risk": _risk,
    "bayes_risk": _bayes_risk,
}
