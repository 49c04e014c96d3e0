"""Reading a model."""

from typing import Any

from sympy import Dummy, Expr

from symstein.algebra.binding import substitute
from symstein.algebra.statements import TRUE, Everywhere, Proviso, Statement, ge, gt, implies
from symstein.algebra.symbols import free, free_in, has_data, vectors_in, xx
from symstein.algebra.vectors import norm2, theta, x
from symstein.errors import Stuck
from symstein.language.meaning.arithmetic import UNDEFINED
from symstein.language.meaning.conditions import (
    OFF_ORIGIN,
    almost_everywhere,
    as_proviso,
    erased,
    everywhere,
    evident,
    within,
)
from symstein.language.meaning.elaborator import Elaborator
from symstein.language.meaning.values import as_scalar, whole_scalar
from symstein.language.syntax.tree import Refusal, Tree, wrap
from symstein.models import laws
from symstein.models.laws import Law
from symstein.models.named import MODELS, Model


def read_law(reader: Elaborator, tree: Tree) -> Law:
    """A model, with the scale and the residual of the claim."""
    typed = (tree.text, len(tree.args)) if tree.op in ("name", "call") else None
    model = next((model for model in MODELS if (model.word, model.arity) == typed), None)
    if model is None:
        *others, last = (model.signature for model in MODELS)
        raise Refusal(f"expected a model: {', '.join(others)} or {last}", tree.position)
    parameters = [_parameter(reader, model, arg) for arg in tree.args]
    if any(map(vectors_in, parameters)):
        raise Refusal("a model's parameters cannot depend on a vector", tree.args[0].position)
    _show_as_model(reader, tree)
    return model.law(*reader.frame, *parameters)


def _show_as_model(reader: Elaborator, tree: Tree) -> None:
    reader.understood[tree] = wrap("model", Tree(tree.op, tree.args, tree.text))


def _parameter(reader: Elaborator, model: Model, tree: Tree) -> Any:
    if not model.variable:
        return reader.scalar(tree)
    variable = Dummy(model.variable, positive=True)
    body, conditions = reader.inside(tree, {variable.name: variable})
    reader.conditions.add(*(almost_everywhere(c, variable, gt(variable, 0)) for c in conditions))
    return laws.Profile(as_scalar(body, tree), variable)


def chosen_law(reader: Elaborator, tree: Tree) -> Law:
    """The model after a semicolon, or else the reader's own."""
    if len(tree.args) == 1:
        return reader.law
    if tree.args[1].op != "given":
        raise Refusal(f"{tree.text} takes 1 argument, and a model after ;", tree.args[1].position)
    model = tree.args[1].args[0]
    if (model.op, model.text, len(model.args)) == ("call", "normal", 1):
        variance = whole_scalar(reader.value(model.args[0]), model.args[0])
        if has_data(variance):
            raise Refusal("a model's variance cannot depend on x or u", model.args[0].position)
        reader.conditions.add(gt(variance, 0))
        _show_as_model(reader, model)
        normal = laws.Normal(*reader.frame)
        return normal.given_variance(UNDEFINED if variance.is_nonpositive else variance)
    law = read_law(reader, model)
    reader.conditions.add(*(c for c in law.conditions() if c not in reader.hypotheses))
    return law


def require_parameters(reader: Elaborator) -> None:
    reader.require_unbound(*(s.name for s in free_in(reader.law.parameters) if not s.is_Dummy))


def require_model(reader: Elaborator) -> None:
    require_parameters(reader)
    reader.require_unbound("x", "theta", "p", "sigma", *(["k"] if reader.law.residual != 0 else []))


def record_on_support(reader: Elaborator, condition: Statement, law: Law, body: Expr) -> None:
    needed = _on_support(condition, law, body)
    outer = reader.averaging
    if outer not in (None, law) and not isinstance(outer, laws.ScaleMixture):
        # The outer mean would ask for these only on its own support.
        if any(map(has_data, needed)):
            raise Stuck("a mean with conditions in x cannot stand in one under this other model")
    reader.conditions.add(*needed)


def _on_support(condition: Statement, law: Law, body: Expr) -> list[Statement]:
    """What the mean of a body needs of a condition, which speaks of almost every x."""
    if not has_data(condition):
        return [condition]
    if not law.has_density:
        return _without_density(condition, law, body)
    if condition == OFF_ORIGIN:
        return []
    if isinstance(law, laws.ScaleMixture):
        return [condition]
    support = gt(law.generator(law.squared_radius), 0)
    return [] if condition == support else [within(condition, lambda c: implies(support, c))]


def _without_density(condition: Statement, law: Law, body: Expr) -> list[Statement]:
    """Such a law may have all its mass on a sphere; on a line, half of it may be at x = 0."""
    off_the_line = Proviso(ge(law.dimension, 2))
    if condition == OFF_ORIGIN:
        return [off_the_line]
    distance = Dummy("t", positive=True)
    radial = evident(substitute(condition, {xx: distance + xx - norm2(x - theta)}))
    if radial == TRUE:
        return []
    # The mean of a body that still shows the condition has no value unless that holds.
    if not erased([condition], body):
        return [as_proviso(condition), *[off_the_line] * (xx in free(condition))]
    if not has_data(radial):
        return [as_proviso(everywhere(radial, distance))]
    return [as_proviso(within(condition, Everywhere)), off_the_line]
