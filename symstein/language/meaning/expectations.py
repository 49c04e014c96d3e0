"""The forms that speak of the model: E[ ], risk, sure, bayes and Q."""

from functools import partial
from typing import Any

from sympy import Dummy, Expr, S

from symstein.algebra.binding import substitute
from symstein.algebra.calculus import div
from symstein.algebra.domains import explicit
from symstein.algebra.functions import absolute, is_unreal
from symstein.algebra.integrals import (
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
    eq,
    ge,
    gt,
    ne,
)
from symstein.algebra.symbols import free, free_in, has_data, p, real, vectors_in
from symstein.algebra.vectors import norm2, x
from symstein.errors import Stuck
from symstein.language.meaning.arithmetic import UNDEFINED
from symstein.language.meaning.conditions import (
    almost_everywhere,
    as_proviso,
    chain_rule_provisos,
    everywhere,
    evident,
    within,
)
from symstein.language.meaning.elaborator import Builtin, Elaborator
from symstein.language.meaning.limits import check_differentiable
from symstein.language.meaning.models import (
    chosen_law,
    record_on_support,
    require_model,
    require_parameters,
)
from symstein.language.meaning.ties import require_constants
from symstein.language.meaning.values import (
    Value,
    as_scalar,
    check_count,
    formula_of,
    in_sample_space,
    like,
    variable_name,
    whole_scalar,
)
from symstein.language.syntax.text import write_text
from symstein.language.syntax.tree import Refusal, Tree
from symstein.language.syntax.vocabulary import ARITY
from symstein.models import bayes, laws
from symstein.models.laws import Law

MAX_DRAWS = 10


class _Variance(Dummy):
    """V, the variance that a scale mixture draws."""


def _measure(reader: Elaborator, tree: Tree) -> Measure:
    args = [whole_scalar(reader.value(arg), arg) for arg in tree.args]
    if tree.text == "poisson":
        reader.conditions.add(ge(args[0], 0))
        return Poisson(*args)
    n, lam, *_ = *args, S.Zero
    reader.conditions.add(gt(n, 0), ge(lam, 0))
    return ChiSquared(n, lam)


def _draw(reader: Elaborator, tree: Tree) -> Value:
    if reader.draws is None:
        raise Refusal(f"{tree.text} is a random variable, so it stands inside E[ ]", tree.position)
    measure = _measure(reader, tree)
    key = write_text(tree), measure
    if key not in reader.draws and len(reader.draws) == MAX_DRAWS:
        raise Refusal(f"one E[ ] has at most {MAX_DRAWS} such random variables", tree.position)
    return reader.draws.setdefault(key, (Dummy("w", **measure.kind), measure))[0]


def _guarded(condition: Statement, variable: Dummy, measure: Measure | None = None) -> Statement:
    if isinstance(measure, Poisson):
        is_taken = evident(any_of(gt(measure.args[0], 0), eq(variable, 0)))
        return everywhere(condition, variable, is_taken)
    return almost_everywhere(condition, variable, gt(variable, 0))


def _where_drawn(condition: Statement, variance: Dummy, law: Law) -> list[Statement]:
    """A condition on V matters only at the values that V takes."""
    if variance not in free(condition):
        return [condition]
    if isinstance(law, laws.Contaminated):
        (eps, c), spelled = law.parameters, within(condition, explicit)
        return [
            within(substitute(spelled, {variance: v}), partial(any_of, eq(weight, 0)))
            for weight, v in ((1 - eps, S.One), (eps, c))
        ]
    if isinstance(law, laws.AnyMixture):
        # The law may have an atom at any value, and may as well have no mass near it.
        return [as_proviso(everywhere(condition, variance))]
    if isinstance(law, laws.Mixture) and not law.parameters[0].args[0].is_positive:
        condition = as_proviso(condition)
    return [_guarded(condition, variance)]


def _over_named_variable(reader: Elaborator, body: Tree, given: Tree) -> Value:
    """E[e; w ~ chi2(n)]: a mean over w alone."""
    named, law = given.args[0], given.args[-1]
    if given.text != "~" or law.op != "call" or law.text not in ("chi2", "poisson"):
        raise Refusal("expected a variable and its law, such as w ~ chi2(p)", given.position)
    check_count(law, *ARITY[law.text])
    measure = _measure(reader, law)
    variable = Dummy(variable_name(named), **measure.kind)
    value, conditions = reader.inside(body, {variable.name: variable}, draws=None)
    reader.conditions.add(*(_guarded(condition, variable, measure) for condition in conditions))
    return like(value, reader.watched(Integral(formula_of(value), variable, measure)))


def _expectation(reader: Elaborator, tree: Tree) -> Value:
    if tree.args[-1].op == "given" and tree.args[-1].args[0].op == "chain":
        return _over_named_variable(reader, tree.args[0], tree.args[-1].args[0])
    law, variance = chosen_law(reader, tree), _Variance("V", positive=True)
    mixed = law if isinstance(law, laws.ScaleMixture) and not isinstance(law, laws.Normal) else None
    is_taken = "V" in reader.names or not isinstance(reader.bound.get("V", variance), _Variance)
    bound = {"V": variance} if mixed and not is_taken else {}
    draws: dict[Any, tuple[Dummy, Measure]] = {}
    value, conditions = reader.inside(tree.args[0], bound, draws=draws, law=law, averaging=law)
    _check_constants(reader, formula_of(value), law)
    drawn = list(reversed(draws.values()))
    for variable, measure in drawn:
        _check_not_captured(reader, measure, {variance, *(v for v, _ in drawn)})
        conditions = [_guarded(condition, variable, measure) for condition in conditions]
    for condition in conditions:
        for part in _where_drawn(condition, variance, law):
            record_on_support(reader, part, law, formula_of(value))

    def mean(body: Expr) -> tuple[Expr, int]:
        for variable, measure in drawn:
            body = Integral(body, variable, measure)
        is_random = has_data(body)
        if is_random:
            require_model(reader)
        if mixed is None or variance not in free(body):
            return Expectation(body, law) if is_random else body, len(drawn) + is_random
        if law == reader.law:
            require_parameters(reader)

        def given(v: Expr) -> Expr:
            at_v = substitute(body, {variance: v})
            return Expectation(at_v, mixed.given_variance(v)) if is_random else at_v

        return mixed.over_variance(given), len(drawn) + is_random + 1

    body = formula_of(value)
    node, layers = mean(body)
    if not layers:
        # Whoever writes E[Z] may think that Z is random, and the reading must say otherwise.
        fixed = (s.name for s in free(body) if reader.met.get(s.name) == "real")
        reader.met.update(dict.fromkeys(fixed, "fixed"))
    if layers > 1 and not body.is_nonnegative:
        # An iterated mean can exist where the joint one does not.
        joint = mean(absolute(body))[0]
        reader.conditions.add(Proviso(any_of(Defined(joint), Not(Defined(node)))))
    return like(value, reader.watched(node))


def _check_constants(reader: Elaborator, body: Expr, law: Law) -> None:
    """A name that a mean holds fixed must not have been meant to vary with it."""
    require_constants(reader, body, "x", "u")
    is_mixed = isinstance(law, laws.ScaleMixture) and not isinstance(law, laws.Normal)
    if is_mixed and real("V") in free_in((body, *reader.hypotheses)):
        raise Stuck("V is the model's variance inside E[ ] only, and here it is also a number")


def _check_not_captured(reader: Elaborator, measure: Measure, drawn: set[Dummy]) -> None:
    """A random variable is drawn by its E[ ], outside any integral or sum inside that."""
    known = {UNDEFINED, *drawn, *free_in(map(formula_of, reader.bound.values()))}
    if any(symbol.is_Dummy and symbol not in known for symbol in free(measure)):
        raise Stuck("a random variable's law depends on a variable that is bound inside its E[ ]")


def estimator_risk(reader: Elaborator, estimator: Tree, law: Law) -> Expr:
    require_model(reader)
    value, conditions = reader.inside(estimator, {}, draws=None, law=law, averaging=law)
    _check_constants(reader, formula_of(value), law)
    for condition in conditions:
        record_on_support(reader, condition, law, formula_of(value))
    return reader.watched(risk(in_sample_space(value, estimator), law))


def _risk(reader: Elaborator, tree: Tree) -> Value:
    return estimator_risk(reader, tree.args[0], chosen_law(reader, tree))


def _require_normal(reader: Elaborator, tree: Tree) -> None:
    require_model(reader)
    if not isinstance(reader.law, laws.Normal):
        raise Refusal(f"{tree.text} is defined under the normal model only", tree.position)
    if reader.law.scale != reader.frame[0]:
        raise Stuck(
            f"{tree.text} could be meant for the claim's variance, or for that of normal(v)"
        )


def _sure(reader: Elaborator, tree: Tree) -> Value:
    _require_normal(reader, tree)
    with reader.context(argument=None, draws=None):
        estimator = in_sample_space(reader.value(tree.args[0]), tree.args[0])
    if {"u", "theta"} & vectors_in(estimator.coordinate):
        raise Refusal("sure needs an estimator that names neither u nor theta", tree.position)
    if any(symbol.is_Dummy and symbol != UNDEFINED for symbol in free(estimator.coordinate)):
        raise Stuck("sure cannot be taken of an estimator that depends on a bound variable")
    check_differentiable(estimator.coordinate, tree.position)
    require_constants(reader, estimator.coordinate, "x")
    reader.sure_of.append(estimator)
    variance, shift = reader.law.scale**2, estimator - x
    reader.conditions.add(*chain_rule_provisos(shift.coordinate, spread := div(shift)))
    return p * variance + 2 * variance * spread + norm2(shift)


def _bayes(reader: Elaborator, tree: Tree) -> Value:
    _require_normal(reader, tree)
    value, conditions = reader.inside(tree.args[0], {}, draws=None)
    if "theta" not in vectors_in(formula_of(value)):
        require_constants(reader, formula_of(value), "theta")
    prior = bayes.radial_prior(as_scalar(value, tree.args[0]))
    for condition in conditions:
        try:
            radial = bayes.in_squared_distance(condition, prior.centre, prior.q)
        except Stuck:
            radial = Proviso(FALSE)
        reader.conditions.add(_guarded(evident(radial), prior.q))
    marginal = bayes.marginal(prior, reader.law.scale)
    reader.conditions.add(ne(marginal, 0))
    estimator = bayes.posterior_mean(prior, reader.law.scale)
    reader.watched(estimator.coordinate)
    return estimator


def _q(reader: Elaborator, tree: Tree) -> Value:
    require_model(reader)
    law, t = reader.law, reader.scalar(tree.args[0])
    if not law.has_density:
        raise Refusal("Q needs a model that has a density", tree.position)
    height = law.generator(t)
    if height == 0 or is_unreal(height):
        reader.conditions.add(FALSE)
        return UNDEFINED
    reader.conditions.add(gt(height, 0))
    return reader.watched(law.q(t))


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
