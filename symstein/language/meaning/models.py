"""Reading a model."""

from typing import Any

from sympy import Dummy

from symstein.algebra.statements import (
    Statement,
    gt,
    implies,
)
from symstein.algebra.symbols import has_data, vectors_in
from symstein.language.meaning.arithmetic import UNDEFINED
from symstein.language.meaning.conditions import almost_everywhere, as_proviso, within
from symstein.language.meaning.elaborator import Elaborator
from symstein.language.meaning.values import (
    as_scalar,
)
from symstein.language.syntax.tree import Refusal, Tree
from symstein.models import laws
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
    return law_class(reader.law.scale, reader.law.residual, *parameters)


def _parameter(reader: Elaborator, model: str, tree: Tree) -> Any:
    if model not in PROFILE_VARIABLES:
        return reader.scalar(tree)
    variable = Dummy(PROFILE_VARIABLES[model], positive=True)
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
        variance = reader.scalar(model.args[0])
        if has_data(variance):
            raise Refusal("a model's variance cannot depend on x or u", model.args[0].position)
        reader.conditions.add(gt(variance, 0))
        normal = laws.Normal(reader.law.scale, reader.law.residual)
        return normal.given_variance(UNDEFINED if variance.is_nonpositive else variance)
    law = read_law(reader, model)
    reader.conditions.add(*(c for c in law.conditions() if c not in reader.hypotheses))
    return law


def require_model(reader: Elaborator) -> None:
    reader.require_unbound("x", "theta", "p", "sigma", *(["k"] if reader.law.residual != 0 else []))


def on_support(condition: Statement, law: Law) -> list[Statement]:
    """Under a law that misses part of the space, a condition in x matters only where x can be."""
    if isinstance(law, laws.ScaleMixture) or not has_data(condition):
        return [condition]
    if not law.has_density:
        return [as_proviso(condition)]
    support = gt(law.generator(law.squared_radius), 0)
    return [] if condition == support else [within(condition, lambda c: implies(support, c))]
