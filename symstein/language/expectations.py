"""The forms that speak of the model: the laws themselves, E[ ], risk, sure, bayes and Q."""

from typing import Any

from sympy import Dummy, Expr, S

from symstein.algebra.binding import outer_nodes, substitute
from symstein.algebra.calculus import div
from symstein.algebra.integrals import (
    LIMITING,
    ChiSquared,
    Expectation,
    Integral,
    Measure,
    Poisson,
    risk,
)
from symstein.algebra.statements import (
    FALSE,
    Defined,
    Not,
    Proviso,
    Statement,
    any_of,
    ge,
    gt,
    implies,
    ne,
)
from symstein.algebra.symbols import free, has_data, p, vectors_in
from symstein.algebra.vectors import norm2, x
from symstein.errors import Stuck
from symstein.language.arithmetic import UNDEFINED, absolute
from symstein.language.binders import like, variable_name
from symstein.language.conditions import almost_everywhere, as_proviso, everywhere, within
from symstein.language.elaborator import Builtin, Elaborator, Value, check_count, formula_of
from symstein.language.syntax import Refusal, Tree
from symstein.language.text import write_text
from symstein.models import bayes, laws
from symstein.models.laws import Law

# Each model by its name and its number of parameters.
LAWS: dict[tuple[str, int], type[Law]] = {
    ("normal", 0): laws.Normal,
    ("t", 1): laws.StudentT,
    ("contaminated", 2): laws.Contaminated,
    ("mixture", 0): laws.AnyMixture,
    ("mixture", 1): laws.Mixture,
    ("sphere", 1): laws.Sphere,
    ("ball", 1): laws.Ball,
    ("density", 1): laws.Density,
    ("spherical", 0): laws.Spherical,
    ("isotropic", 0): laws.Isotropic,
}
PROFILE_VARIABLES = {"density": "t", "mixture": "V"}
_CHOICES = (
    "normal, t(nu), contaminated(eps, c), mixture, mixture(e), sphere(R), ball(R), density(e),"
    " spherical or isotropic"
)


def read_law(reader: Elaborator, tree: Tree) -> Law:
    """A model, with the scale and the residual of the reader's own."""
    law_class = LAWS.get((tree.text, len(tree.args))) if tree.op in ("name", "call") else None
    if law_class is None:
        raise Refusal(f"expected a model: {_CHOICES}", tree.position)
    parameters = [_parameter(reader, tree.text, arg) for arg in tree.args]
    if any(map(vectors_in, parameters)):
        raise Refusal("a model's parameters cannot depend on a vector", tree.args[0].position)
    law: Law = law_class(reader.law.scale, reader.law.residual, *parameters)
    return law


def _parameter(reader: Elaborator, model: str, tree: Tree) -> Any:
    if model not in PROFILE_VARIABLES:
        return reader.scalar(tree)
    variable = Dummy(PROFILE_VARIABLES[model], positive=True)
    body, conditions = reader.inside(tree, {variable.name: variable})
    reader.conditions.add(*(almost_everywhere(c, variable, gt(variable, 0)) for c in conditions))
    return laws.Profile(reader.as_scalar(body, tree), variable)


def _chosen_law(reader: Elaborator, tree: Tree) -> Law:
    """The model after a semicolon, or else the reader's own."""
    if len(tree.args) == 1:
        return reader.law
    if tree.args[1].op != "given":
        raise Refusal(f"{tree.text} takes 1 argument, and a model after ;", tree.args[1].position)
    model = tree.args[1].args[0]
    if (model.op, model.text, len(model.args)) == ("call", "normal", 1):
        variance = reader.scalar(model.args[0])
        reader.conditions.add(gt(variance, 0))
        normal: laws.Normal = laws.Normal(reader.law.scale, reader.law.residual)
        return normal.given_variance(UNDEFINED if variance.is_nonpositive else variance)
    law = read_law(reader, model)
    reader.conditions.add(*(c for c in law.conditions() if c not in reader.hypotheses))
    return law


def _require_model(reader: Elaborator) -> None:
    reader.require_unbound("x", "theta", "p", "sigma", *(["k"] if reader.law.residual != 0 else []))


def _on_support(condition: Statement, law: Law) -> list[Statement]:
    """Under a law that misses part of the space, a condition in x matters only where x can be."""
    if isinstance(law, laws.ScaleMixture) or not has_data(condition):
        return [condition]
    if not law.has_density:
        return [as_proviso(condition)]
    support = gt(law.generator(law.squared_radius), 0)
    return [] if condition == support else [within(condition, lambda c: implies(support, c))]


def _measure(reader: Elaborator, tree: Tree) -> Measure:
    args = [reader.scalar(arg) for arg in tree.args]
    measure: Measure
    if tree.text == "poisson":
        reader.conditions.add(ge(args[0], 0))
        measure = Poisson(*args)
    else:
        n, lam, *_ = *args, S.Zero
        reader.conditions.add(gt(n, 0), ge(lam, 0))
        measure = ChiSquared(n, lam)
    return measure


def _draw(reader: Elaborator, tree: Tree) -> Value:
    if reader.draws is None:
        raise Refusal(f"{tree.text} is a random variable, so it stands inside E[ ]", tree.position)
    measure = _measure(reader, tree)
    key = write_text(tree), measure
    return reader.draws.setdefault(key, (Dummy("w", **measure.kind), measure))[0]


def _guarded(condition: Statement, variable: Dummy) -> Statement:
    if variable.is_integer:
        return everywhere(condition, variable)
    return almost_everywhere(condition, variable, gt(variable, 0))


def _over_named_variable(reader: Elaborator, body: Tree, given: Tree) -> Value:
    """E[e; w ~ chi2(n)]: a mean over w alone."""
    named, law = given.args[0], given.args[-1]
    if given.text != "~" or law.op != "call" or law.text not in ("chi2", "poisson"):
        raise Refusal("expected a variable and its law, such as w ~ chi2(p)", given.position)
    check_count(law, 1, 1 if law.text == "poisson" else 2)
    measure = _measure(reader, law)
    variable = Dummy(variable_name(named), **measure.kind)
    value, conditions = reader.inside(body, {variable.name: variable}, draws=None)
    reader.conditions.add(*(_guarded(condition, variable) for condition in conditions))
    return like(value, reader.watched(Integral(formula_of(value), variable, measure)))


def _expectation(reader: Elaborator, tree: Tree) -> Value:
    if tree.args[-1].op == "given" and tree.args[-1].args[0].op == "chain":
        return _over_named_variable(reader, tree.args[0], tree.args[-1].args[0])
    law, variance = _chosen_law(reader, tree), Dummy("V", positive=True)
    mixed = law if isinstance(law, laws.ScaleMixture) and not isinstance(law, laws.Normal) else None
    draws: dict[Any, tuple[Dummy, Measure | None]] = {"V": (variance, None)} if mixed else {}
    value, conditions = reader.inside(tree.args[0], {}, draws=draws, law=law)
    drawn = [(variable, measure) for variable, measure in reversed(draws.values()) if measure]
    for variable, measure in drawn:
        _check_not_captured(reader, measure, {v for v, _ in draws.values()})
        conditions = [_guarded(condition, variable) for condition in conditions]
    for condition in conditions:
        reader.conditions.add(*_on_support(_guarded(condition, variance), law))

    def mean(body: Expr) -> tuple[Expr, int]:
        for variable, measure in drawn:
            body = Integral(body, variable, measure)
        is_random = has_data(body)
        if is_random:
            _require_model(reader)
        if mixed is None or variance not in free(body):
            return Expectation(body, law) if is_random else body, len(drawn) + is_random

        def given(v: Expr) -> Expr:
            at_v = substitute(body, {variance: v})
            return Expectation(at_v, mixed.given_variance(v)) if is_random else at_v

        return mixed.over_variance(given), len(drawn) + is_random + 1

    body = formula_of(value)
    node, layers = mean(body)
    if layers > 1 and not body.is_nonnegative:
        # An iterated mean can exist where the joint one does not.
        joint = mean(absolute(body))[0]
        reader.conditions.add(Proviso(any_of(Defined(joint), Not(Defined(node)))))
    return like(value, _watched_parts(reader, node))


def _check_not_captured(reader: Elaborator, measure: Measure, drawn: set[Dummy]) -> None:
    """A random variable is drawn by its E[ ], outside any integral or sum inside that."""
    visible = {*reader.local.values(), *reader.enclosing.values()}
    known = drawn.union(*(free(formula_of(value)) for value in visible), [UNDEFINED])
    if any(symbol.is_Dummy and symbol not in known for symbol in free(measure)):
        raise Stuck("a random variable's law depends on a variable that is bound inside its E[ ]")


def _watched_parts(reader: Elaborator, value: Expr) -> Expr:
    for node in dict.fromkeys(outer_nodes(value)):
        if isinstance(node, LIMITING):
            reader.watched(node)
    return value


def estimator_risk(reader: Elaborator, estimator: Tree, law: Law) -> Expr:
    _require_model(reader)
    value, conditions = reader.inside(estimator, {}, draws=None, law=law)
    for condition in conditions:
        reader.conditions.add(*_on_support(condition, law))
    return reader.watched(risk(reader.in_sample_space(value, estimator), law))


def _risk(reader: Elaborator, tree: Tree) -> Value:
    return estimator_risk(reader, tree.args[0], _chosen_law(reader, tree))


def _require_normal(reader: Elaborator, tree: Tree) -> None:
    _require_model(reader)
    if not isinstance(reader.law, laws.Normal):
        raise Refusal(f"{tree.text} is defined under the normal model only", tree.position)


def _sure(reader: Elaborator, tree: Tree) -> Value:
    _require_normal(reader, tree)
    with reader.context(argument=None, draws=None):
        estimator = reader.in_sample_space(reader.value(tree.args[0]), tree.args[0])
    if {"u", "theta"} & vectors_in(estimator.coordinate):
        raise Refusal("sure needs an estimator that names neither u nor theta", tree.position)
    if any(symbol.is_Dummy and symbol != UNDEFINED for symbol in free(estimator.coordinate)):
        raise Stuck("sure cannot be taken of an estimator that depends on a bound variable")
    reader.sure_of.append(estimator)
    variance, shift = reader.law.scale**2, estimator - x
    return p * variance + 2 * variance * div(shift) + norm2(shift)


def _bayes(reader: Elaborator, tree: Tree) -> Value:
    _require_normal(reader, tree)
    value, conditions = reader.inside(tree.args[0], {}, draws=None)
    prior = bayes.radial_prior(reader.as_scalar(value, tree.args[0]))
    for condition in conditions:
        try:
            radial = bayes.in_squared_distance(condition, prior.centre, prior.q)
        except Stuck:
            radial = Proviso(FALSE)
        reader.conditions.add(_guarded(radial, prior.q))
    marginal = bayes.marginal(prior, reader.law.scale)
    reader.conditions.add(ne(marginal, 0))
    estimator = bayes.posterior_mean(prior, reader.law.scale)
    _watched_parts(reader, estimator.coordinate)
    return estimator


def _q(reader: Elaborator, tree: Tree) -> Value:
    _require_model(reader)
    law, t = reader.law, reader.scalar(tree.args[0])
    if not law.has_density:
        raise Refusal("Q needs a model that has a density", tree.position)
    height = law.generator(t)
    if height == 0 or height.has(S.ComplexInfinity, S.NaN, S.ImaginaryUnit):
        reader.conditions.add(FALSE)
        return UNDEFINED
    reader.conditions.add(gt(height, 0))
    return _watched_parts(reader, law.q(t))


def _density(reader: Elaborator, tree: Tree) -> Value:
    if not isinstance(reader.law, laws.Spherical):
        raise Refusal("density(t) is the unknown generator of the model spherical", tree.position)
    return reader.law.shape(reader.scalar(tree.args[0]))


EXPECTATIONS: dict[str, Builtin] = {
    "E": _expectation,
    "chi2": _draw,
    "poisson": _draw,
    "risk": _risk,
    "sure": _sure,
    "bayes": _bayes,
    "Q": _q,
    "density": _density,
}
