"""Reading a rule in its setting: the usual one in any letters, or one that is declared."""

import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sympy import Basic, Expr, Mul, S, Symbol

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import rewrite, substitute
from symstein.algebra.integrals import ChiSquared
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import (
    Coordinate,
    Inner,
    coordinate,
    free,
    is_pointwise,
    k,
    kind_of,
    p,
    sigma,
    theta_i,
    uu,
    vectors_in,
    vectors_of,
    x_i,
)
from symstein.algebra.vectors import Total, Vector, coordinate_product
from symstein.errors import InputError, Stuck
from symstein.estimators.terms import declared_by
from symstein.language import Parsed, Reader, to_text
from symstein.language.meaning.conditioning import LAWS
from symstein.language.meaning.values import formula_of
from symstein.language.resolution.problem import Problem
from symstein.language.resolved import needs_matrices
from symstein.language.syntax.text import write_text
from symstein.language.syntax.tree import Tree
from symstein.matrices.reader import read_for_numbers
from symstein.models import families
from symstein.numeric.curves.parameters import MAX_DIMENSION
from symstein.numeric.declared.operators import Operators
from symstein.numeric.declared.setting import ESTIMATE, DeclaredFormula, Gaussian
from symstein.numeric.domain import requirements
from symstein.numeric.lowering import call
from symstein.numeric.runtime.inputs import as_count, as_finite, is_labelled


@dataclass(frozen=True)
class RoleLetters:
    """The page's words for sigma, p, theta and k, where they differ; and any word for |u|^2."""

    roles: tuple[tuple[str, str], ...] = ()
    residual: str = ""

    def translated(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """With the usual letters for the page's, of which only one of each may have a value."""
        found = dict(given)
        for role, word in self.roles:
            if word in found:
                usual = found.get(role)
                if usual is not None and not (role == "sigma" and np.array_equal(usual, 1)):
                    raise InputError(f"{word} and {role} are the same thing: give only one")
                found[role] = found.pop(word)
        return found

    def for_a_call(self, given: Mapping[str, Any], formula: Expr) -> dict[str, Any]:
        """A sum of squares becomes a residual u of that size."""
        found = self.translated(given)
        if not self.residual:
            return found
        degrees, given_sum = found.pop("k", None), found.pop(self.residual, None)
        if "u" not in vectors_in(formula) or found.get("u", 0) is not None:
            return found
        word = dict(self.roles).get("k", "k")
        if given_sum is None or (degrees is None and k in free(formula)):
            raise InputError(
                f"this needs a value for {self.residual if given_sum is None else word}"
            )
        squares = as_finite(given_sum, self.residual)
        if (squares < 0).any():
            raise InputError(f"this formula needs {self.residual} >= 0")
        axis = np.eye(1, as_count(1 if degrees is None else degrees, word, 1, MAX_DIMENSION))[0]
        u = np.sqrt(squares if squares.shape[-1:] == (1,) else squares[..., None]) * axis
        if is_labelled(given_sum):
            u = sys.modules["pandas"].DataFrame(u, index=given_sum.index)
        return found | {"u": u}


@dataclass(frozen=True)
class Read:
    parsed: Parsed
    assumptions: tuple[Statement, ...] = ()
    letters: RoleLetters = RoleLetters()
    # For matrices, a declared loss, or another law than the usual one.
    declared: DeclaredFormula | None = None

    @property
    def is_usual(self) -> bool:
        return not (self.declared or self.letters.roles or self.letters.residual)

    @property
    def source(self) -> str | Parsed:
        """What is read again under more assumptions."""
        return self.parsed.text if self.declared or self.letters.residual else self.parsed


def ranges(rule: Parsed) -> list[str]:
    """Those of its constants and of p, which its text alone does not carry to another setting."""
    return _of_constants(part for whole in rule.conditions for part in st.conjuncts(whole))


def assuming(rule: Parsed, assume: str) -> str:
    """These assumptions, and then the ranges that the rule states one by one."""
    return "\n".join(filter(None, (assume, *_of_constants(rule.conditions))))


def _of_constants(conditions: Iterable[Statement]) -> list[str]:
    relations = (c for c in conditions if isinstance(c, st.Relation))
    return [to_text(c) for c in relations if free(c) and not is_pointwise(c)]


def read_rule(formula: str | Parsed, assume: str) -> Read:
    """A rule, or a scalar in the data. Raises `Stuck` for a setting that has no numbers."""
    text = formula.text if isinstance(formula, Parsed) else formula
    if (assume or not isinstance(formula, Parsed)) and needs_matrices(text, assume):
        return with_matrices(text, assume)
    reader = Reader(assume, texts=[text] * (isinstance(formula, str) or "~" in assume))
    parsed = formula if isinstance(formula, Parsed) else reader.expression(text)
    if isinstance(parsed.value, Vector):
        parsed = replace(parsed, value=Vector(rewrite(parsed.value.coordinate, _switched_on)))
    if usual := _in_usual_setting(reader, parsed):
        return usual
    if not reader.has_hierarchy and not reader.setting.is_scalar:
        with suppress(InputError, Stuck):
            return with_matrices(text, assume)
    return _of_one_family(reader, reader.expression(text), assume)


def _switched_on(node: Basic) -> Expr | None:
    """The reader gives pos(c)*e a value where c <= 0 by putting ind(c) into e. Generated code takes
    that product for 0 anyway, and those indicators would hide the form of e."""
    switches = [factor for factor in node.args if node.is_Mul and isinstance(factor, fn.Pos)]
    is_on = {fn.Ind(switch.args[0]): S.One for switch in switches}
    powers = {f: rewrite(f, is_on.get) for f in node.args if f.is_Pow and f.has(*is_on)}
    return Mul(*(powers.get(f, f) for f in node.args)) if powers else None


def observation_in(assume: str) -> str:
    """The word for what is observed."""
    names = Problem(assume, "normal", (), "").names
    others = () if names.observation else names.variables
    return next(iter(names.observed or others), names.letter("x"))


def in_setting(text: str, assume: str) -> DeclaredFormula:
    """Any formula as one in a declared setting, even if the usual one would do."""
    declared = read_rule(text, assume).declared or with_matrices(text, assume).declared
    assert declared is not None
    return declared


def with_matrices(text: str, assume: str) -> Read:
    problem, term = read_for_numbers(text, assume)
    declared = declared_by(problem, term)
    return _as_read(declared, problem.reading.text, problem.reading.latex)


def _as_read(declared: DeclaredFormula, text: str, latex: str) -> Read:
    value = Vector(declared.formula) if declared.is_vector else declared.formula
    return Read(Parsed(value, (), (), text, latex), declared=declared)


def _in_usual_setting(reader: Reader, parsed: Parsed) -> Read | None:
    """One vector of scale sigma under squared error, perhaps with a chi-squared residual."""
    setting, roles = reader.setting, dict(reader.setting.letters)
    if setting.is_scalar or reader.has_loss or reader.has_other_laws:
        return None
    is_renamed = any(inner.endswith("_") and reader.names(word) for inner, word in roles.items())
    if is_renamed or reader.law.scale not in (1, sigma):
        return None
    letters = RoleLetters(tuple((r, roles[r]) for r in ("sigma", "p", "theta", "k") if r in roles))
    if setting.residual is not None:
        if not setting.residual.is_Symbol or setting.variables:
            return None
        return Read(parsed, reader.assumptions, replace(letters, residual=setting.residual.name))
    if not setting.variables:
        return Read(parsed, reader.assumptions, letters)
    variable, *others = setting.variables
    is_residual = variable.multiple == reader.law.scale**2 and isinstance(parsed.value, Vector)
    if others or not is_residual or not isinstance(variable.law, ChiSquared):
        return None
    degrees, noncentrality = variable.law.args
    if not degrees.is_Symbol or noncentrality != 0:
        return None

    def moved(term: Any) -> Any:
        named = {s: uu for s in free(term) if s.name == variable.name}
        return substitute(term, {degrees: k, **named})

    value, conditions = Vector(moved(parsed.value.coordinate)), map(moved, parsed.conditions)
    letters = RoleLetters(
        (*letters.roles, *[("k", degrees.name)] * (degrees.name != "k")), variable.name
    )
    parsed = replace(parsed, value=value, conditions=tuple(conditions))
    return Read(parsed, tuple(map(moved, reader.assumptions)), letters)


def _of_one_family(reader: Reader, parsed: Parsed, assume: str) -> Read:
    """The observation is a scalar, or has independent coordinates."""
    word, is_vector, law = _observation(reader)
    setting, names = reader.setting, reader.declarations
    estimate = names.loss.parameters[0] if names.loss else ""

    def in_letters(node: Basic) -> Expr | None:
        if not isinstance(node, Symbol) or (node == p and is_vector):
            return None
        if isinstance(node, Inner):
            product: Expr = rewrite(coordinate_product(node), in_letters)
            return Total(product) if is_vector else product
        if node == p:
            return S.One
        name = setting.letter(node.vector if isinstance(node, Coordinate) else node.name)
        if name in (word, estimate):
            return x_i if name == word else ESTIMATE
        if name in ("x", "u") or (name == "sigma" and isinstance(node, Coordinate)):
            raise Stuck(f"a call keeps the name {name} for something else")
        if isinstance(node, Coordinate):
            return coordinate(name) if is_vector else Symbol(name, **kind_of(node))
        return sigma if name == "sigma" else Symbol(name, **kind_of(node))

    def moved(term: Any) -> Any:
        bound = {s for s in term.atoms(Symbol) if s not in free(term) and not vectors_of(s)}
        return rewrite(term, lambda node: None if node in bound else in_letters(node))

    law = type(law)(*map(moved, law.parameters))
    if names.loss:
        body, kind = write_text(names.loss.body), "vector" if is_vector else "real"
        other = Reader(assume, texts=[parsed.text, body], declarations=f"{kind} {estimate}")
        loss = moved(other.expression(body).value)
        loss = loss if is_vector else Total(loss)
    else:
        has_target = isinstance(law, families.Normal | families.Poisson)
        loss = Total((ESTIMATE - law.parameters[0]) ** 2) if has_target else None
    formula = moved(formula_of(parsed.value))
    with setting.writing():
        needed = requirements(formula_of(parsed.value), parsed.conditions, ())
        assumed = (c for whole in reader.assumptions for c in st.conjuncts(whole))
        needed += tuple((each, to_text(each)) for each in assumed)
    whole = {moved(statement): wording for statement, wording in needed}
    for statement in (*law.ranges(), *st.conjuncts(law.support(x_i))):
        whole.setdefault(statement, to_text(statement).replace("x_i", word + "_i" * is_vector))
    if isinstance(law, families.Count):
        whole[st.le(x_i - call("np.floor", x_i), S.Zero)] = f"whole numbers for {word}"
    symbols = {s for term in (formula, loss or S.Zero, *law.parameters, *whole) for s in free(term)}
    inputs: dict[str, Any] = {s.name: ((), "") for s in symbols - {p} if not vectors_of(s)}
    inputs |= {v: (("",), "") for s in symbols for v in vectors_of(s)}
    operators = Operators({n: inputs[n] for n in sorted(inputs) if n not in ("x", ESTIMATE.vector)})
    principal = law.parameters[0 if isinstance(law, families.Normal | families.Poisson) else -1]
    unknown = [n for n in operators.sources(principal) if n not in operators.sources(formula)]
    declared = DeclaredFormula(
        formula,
        Gaussian(law.centre, (law.variance,)) if isinstance(law, families.Normal) else law,
        loss,
        operators,
        tuple(whole.items()),
        unknown[0] if len(unknown) == 1 else "",
        word,
        setting.letter("p") if is_vector else "",
        is_vector=isinstance(parsed.value, Vector) == is_vector,
        is_scalar=not is_vector,
    )
    return _as_read(declared, parsed.text, parsed.latex)


def _observation(reader: Reader) -> tuple[str, bool, families.Family]:
    """Its word, whether it is a vector, and the law of a coordinate, in the algebra's names."""
    names, setting = reader.declarations, reader.setting

    def read(trees: tuple[Tree, ...], index: str = "") -> list[Expr]:
        texts = (f"vec({write_text(t)}, {index})" if index else write_text(t) for t in trees)
        return [formula_of(reader.expression(text).value) for text in texts]

    laws, data = names.hierarchy, names.observed
    if len(data) == 1 and not names.variables and data[0] != names.letter("x"):
        law = laws[data[0]]
        family = LAWS.get(f"{law.family} {law.keyword}".strip())
        if family is not None:
            return data[0], law.is_vector, family(*read(law.parameters, law.index))
    elif not names.variables and (not laws or data == [names.letter("x")]):
        normal = families.Normal(theta_i, reader.law.scale**2)
        return names.letter("x"), not setting.is_scalar, normal
    elif len(setting.variables) == 1 and not setting.is_declared and not laws:
        variable = setting.variables[0]
        if isinstance(variable.law, ChiSquared):
            return variable.name, False, LAWS["chi2"](variable.multiple, *variable.law.args)
        typed = names.variables[variable.name]
        if typed.family == "normal" and not typed.is_vector:
            return variable.name, False, families.Normal(*read(typed.parameters))
    raise Stuck("numbers are for one observation: a scalar, or a vector of one family of laws")
