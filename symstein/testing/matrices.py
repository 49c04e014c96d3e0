"""A formula in a declared setting as a specification, at matrices drawn from their declarations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.random import Generator
from sympy import Basic, Expr, Tuple

from symstein.algebra.symbols import free, has_data, real, sigma
from symstein.errors import InputError
from symstein.estimators.evaluation import refusing
from symstein.models.families import Count
from symstein.numeric.declared.setting import DeclaredFormula, Gaussian, Numbers
from symstein.numeric.rules import Signature
from symstein.numeric.runtime.wide import Floats
from symstein.testing.specification import Specification, Table

# So many sets of matrices are tested. Each is drawn up to so many times to meet the assumptions.
_SETS, _TRIES = 12, 40
_DIMENSIONS = (3, 4, 5, 6, 8, 12, 2, 7, 20)


@dataclass(frozen=True)
class DeclaredSpecification(Specification):
    """`constants` are the matrices, the vectors of other lengths and the sizes, in every row."""

    declared: DeclaredFormula

    @classmethod
    def at(
        cls, text: str, declared: DeclaredFormula, constants: Mapping[str, Any]
    ) -> "DeclaredSpecification":
        operators = declared.operators
        hidden = {declared.unknown, *declared.defaults}
        assumed = tuple(
            statement
            for statement, _ in declared.requirements
            if hidden.isdisjoint(operators.sources(statement))
        )
        whole = Tuple(declared.formula, *assumed)
        if declared.unknown in operators.sources(declared.formula):
            raise InputError(
                f"the formula must be a number or a vector like x, without {declared.unknown}"
            )
        symbols = {s.name: s for term in (whole, *operators.codes.values()) for s in free(term)}
        drawn = [n for n in operators.sources(whole) if n not in {*constants, *hidden, sigma.name}]
        vectors = (name for name in drawn if operators.inputs[name][0])
        scalars = (symbols.get(name, real(name)) for name in drawn if not operators.inputs[name][0])
        signature = Signature(("x", *vectors), (sigma, *scalars))
        return cls(
            text,
            declared.formula,
            declared.is_vector,
            assumed,
            (),
            signature,
            constants,
            declared.is_scalar,
            declared,
        )

    @property
    def needs(self) -> str:
        return ", ".join(why for each, why in self.declared.requirements if each in self.assumed)

    def names(self, term: Basic) -> set[str]:
        return {*self.declared.operators.sources(term), *super().names(term)}

    def in_support(self, x: Floats) -> Floats:
        law = self.declared.law
        if isinstance(law, Gaussian):
            return x
        return np.rint(np.abs(x)) if isinstance(law, Count) else np.abs(x)

    def _given(self, table: Table) -> dict[str, Any]:
        given = {**self.constants, **{n: table[n] for n in self.signature.names}}
        return self.declared.completed(given | ({} if self.declared.names_sigma else {"sigma": 1}))

    def value(self, expr: Expr, table: Table) -> Floats:
        """Rows that differ in what a matrix follows from go in turn."""
        operators, count = self.declared.operators, len(table["x"])
        derived = [name for name in Signature.of(expr).names if name in operators.codes]
        varying = [n for n in operators.constants.sources(derived) if n in self.signature.names]
        keys = np.hstack([np.zeros((count, 1)), *(table[name] for name in varying)])
        cases, found = np.unique(keys, axis=0, return_inverse=True)[1].ravel(), []
        order = np.argsort(cases, kind="stable")
        for chosen in np.split(order, np.cumsum(np.bincount(cases))[:-1]) if count else ():
            own = {name: table[name][chosen] for name in self.signature.names}
            try:
                first = {name: rows[0] for name, rows in own.items()}
                numbers = Numbers.beside(self.declared, self._given(first))
                with refusing("this formula cannot be evaluated"):
                    found.append(numbers.of(expr, **own) + np.zeros((len(chosen), 1)))
            except InputError:
                found.append(np.full((len(chosen), 1), np.nan))
        width = max((part.shape[1] for part in found), default=1)
        width = table["x"].shape[1] if expr == self.expr and self.is_vector else width
        stacked = [np.empty((0, width)), *(part + np.zeros(width) for part in found)]
        return np.vstack(stacked)[np.argsort(order)]

    def exact_value(self, table: Table) -> Floats:
        found = self.declared.run(
            self.expr, self._given(table), (), not self.is_vector, assumes=False
        )
        return np.reshape(found, (len(table["x"]), -1))


def specifications(
    text: str, declared: DeclaredFormula, fixed: Mapping[str, Any], rng: Generator
) -> list[tuple[DeclaredSpecification, int | None]]:
    """Each with the dimension of its matrices; None if it has none."""
    operators, inputs = declared.operators, declared.operators.inputs
    related = {*operators.sources(declared.formula), *fixed}
    for statement, _ in declared.requirements * 2:
        if not related.isdisjoint(names := set(operators.sources(statement)) - {sigma.name}):
            related |= names
    wanted = [n for n in inputs if n in related and inputs[n][0] not in ((), ("",))]
    if not wanted:
        return [
            (
                DeclaredSpecification.at(text, _restricted(declared, related), {}),
                1 if declared.is_scalar else None,
            )
        ]
    declared, sizes = _restricted(declared, related), {"": fixed["p"]} if "p" in fixed else {}
    for name in fixed.keys() & inputs.keys():
        sizes |= dict(zip(inputs[name][0], np.shape(fixed[name]), strict=False))
    sizes |= {name: fixed[name] for name in fixed if inputs.get(name, ((), ""))[1] == "size"}
    is_all_fixed = fixed.keys() >= set(wanted)
    found, refusal = [], InputError("no matrices were found that meet the assumptions: pass them")
    for i in range(1 if is_all_fixed else _SETS):
        length = sizes.get("", _DIMENSIONS[i % len(_DIMENSIONS)])
        for _ in range(1 if is_all_fixed else _TRIES):
            own = {size: int(rng.integers(1, length + 2)) for n in wanted for size in inputs[n][0]}
            own |= sizes | {"": length}
            given = {
                name: fixed[name]
                if name in fixed
                else _drawn([own[s] for s in inputs[name][0]], inputs[name][1], rng)
                for name in wanted
            }
            try:
                checked = _checked(declared, given, length)
            except InputError as fault:
                refusal = fault if is_all_fixed else refusal
                continue
            found.append((DeclaredSpecification.at(text, declared, checked), length))
            break
    if not found:
        raise refusal
    return found


def _restricted(declared: DeclaredFormula, names: set[str]) -> DeclaredFormula:
    """Without what is assumed only of other inputs."""
    sources, known = declared.operators.sources, {*names, sigma.name}
    kept = (each for each in declared.requirements if known.issuperset(sources(each[0])))
    return replace(declared, requirements=tuple(kept), _compiled={})


def _checked(declared: DeclaredFormula, given: dict[str, Any], length: int) -> dict[str, Any]:
    """With their sizes, if they meet what is assumed of them alone."""
    x = np.zeros(length)
    values = declared.completed({**given, "x": x, "sigma": 1.0})
    own = tuple(
        each for each in declared.checkable(values.keys() - {"sigma"}) if not has_data(each[0])
    )
    declared.check(values, own)
    aligned = declared.operators.constants.aligned(values, x, length)
    return {name: value for name, value in aligned.items() if name not in ("x", "sigma")}


def _drawn(shape: Sequence[int], kind: str, rng: Generator) -> Floats:
    """With short entries where its kind allows. A symmetric one may be singular, or near I."""
    order = shape[0]
    if kind in ("projection", "orthogonal"):
        basis = np.linalg.qr(rng.standard_normal((order, order)))[0]
        span = basis[:, : rng.integers(1, max(order, 2))]
        return np.asarray(basis if kind == "orthogonal" else span @ span.T, dtype=float)
    entries = rng.integers(-3, 4, shape).astype(float)
    if kind != "symmetric":
        return entries
    root = entries[:, : rng.integers(1, order + 1)]
    choices = (
        entries + entries.T,
        root @ root.T,
        root @ root.T / 2 ** rng.integers(0, 9) + np.eye(order),
    )
    return np.asarray(choices[rng.choice(3, p=[0.2, 0.2, 0.6])] * 2.0 ** rng.integers(-2, 2))
