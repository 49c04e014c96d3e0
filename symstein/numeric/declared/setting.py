"""A formula with its law, its loss and its inputs; and its values, for numbers given by name."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, reduce
from typing import Any

import numpy as np
from sympy import Basic, Expr, Mul, S, Tuple

from symstein.algebra.symbols import coordinate, has_data, sigma, x_i
from symstein.errors import InputError, Stuck
from symstein.models.families import Family
from symstein.numeric.codegen import Generated
from symstein.numeric.declared import calculus
from symstein.numeric.declared.operators import SCALES, Matrix, Operators, is_diagonal, summed
from symstein.numeric.images import MatrixName
from symstein.numeric.rules import (
    USUAL_SIZE,
    Requirement,
    Signature,
    compile_rule,
    compile_unchecked,
)
from symstein.numeric.runtime.constants import Arguments
from symstein.numeric.runtime.inputs import as_floats, as_vectors
from symstein.numeric.runtime.matrices import cholesky
from symstein.numeric.runtime.wide import Floats, without_overflow

# A coordinate of the estimate, in the loss.
ESTIMATE = coordinate("#estimate")


@dataclass(frozen=True)
class Gaussian:
    centre: Expr
    covariance: Matrix

    @property
    def parameters(self) -> tuple[Expr, ...]:
        return self.centre, *self.covariance


@dataclass(frozen=True)
class Compiled:
    generated: Generated
    arguments: Arguments
    # The inputs without which it has no value.
    needs: list[str]


@dataclass(frozen=True, eq=False)
class DeclaredFormula:
    """`formula` is a coordinate of the rule, or a scalar. A family is the law of each coordinate.

    `unknown` names the parameter that is estimated. A scalar observation has one coordinate.
    """

    formula: Expr
    law: Gaussian | Family
    loss: Expr | None
    operators: Operators
    requirements: tuple[Requirement, ...]
    unknown: str
    observation: str = "x"
    dimension: str = "p"
    is_vector: bool = True
    is_scalar: bool = False
    # Numbers that an assumed equation gives, if they are not passed.
    defaults: Mapping[str, Expr] = field(default_factory=dict)
    _compiled: dict[Any, Compiled] = field(default_factory=dict)

    @cached_property
    def of_setting(self) -> list[str]:
        """The inputs that the law and the loss name."""
        return self.operators.sources(*self.law.parameters, self.loss or S.Zero)

    @cached_property
    def names_sigma(self) -> bool:
        return sigma.name in (*self.of_setting, *self.operators.sources(self.formula))

    @cached_property
    def weight(self) -> Matrix | None:
        """The Q of a loss (d - theta)'*Q*(d - theta), under a normal law."""
        if not isinstance(self.law, Gaussian) or self.loss is None or has_data(self.loss):
            return None
        of_error = calculus.at(self.loss, ESTIMATE, self.law.centre + x_i, self.operators)
        if self.unknown in self.operators.sources(of_error) or calculus.degree(of_error) != 2:
            return None
        hessian, slope, value = calculus.derivatives_at_zero(of_error, self.operators)
        return self.operators.times((S.Half,), hessian) if slope == value == 0 else None

    @cached_property
    def spread(self) -> Matrix:
        """The covariance times the weight. Its trace is the risk of x."""
        if not isinstance(self.law, Gaussian):
            raise Stuck("SURE is for a normal observation")
        if self.weight is None:
            raise Stuck("SURE is for a loss of the form (d - theta)'*Q*(d - theta)")
        return self.operators.times(self.law.covariance, self.weight)

    @cached_property
    def usual_risk(self) -> Expr:
        return summed(self.operators.diagonal(self.spread))

    @cached_property
    def sure_summand(self) -> Expr:
        """SURE is the sum of this over the coordinates."""
        spread, rule = self.spread, self.formula
        shift = x_i * (rule / x_i - 1) if x_i in Mul.make_args(rule) else rule - x_i
        square = shift * self.operators.image(self.weight or (), shift)
        slope = calculus.trace(spread, shift, self.operators)
        return self.operators.diagonal(spread) + 2 * slope + square

    def completed(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """With what the assumptions say of a number that is left out."""
        inputs, found = self.operators.inputs, dict(given)
        if SCALES in inputs and SCALES not in found and np.ndim(found["sigma"]):
            found[SCALES], found["sigma"] = found["sigma"], 1.0
        if extra := sorted(given.keys() - inputs.keys() - {"x"}):
            has = ", ".join(name for name in inputs if name != sigma.name) or "none"
            raise InputError(f"there is no parameter {', '.join(extra)}; the setting has {has}")
        if not self.names_sigma and (as_floats(found["sigma"], "sigma") != 1).any():
            raise InputError("sigma cannot act: the declared law gives the variances")
        for name, value in self.defaults.items():
            if name not in found and self._is_known(found, value):
                x = np.zeros(as_vectors(given["x"], "x").shape[-1])
                found[name] = self.run(value, found | {"x": x}, summary=True)
        return found

    def _known(self, given: Iterable[str]) -> set[str]:
        """These names, and the sizes that come with them."""
        inputs = self.operators.inputs
        return {*given, *(size for name in given if name in inputs for size in inputs[name][0])}

    def _is_known(self, given: Iterable[str], term: Basic) -> bool:
        return self._known(given).issuperset(self.operators.sources(term))

    def checkable(self, given: Iterable[str]) -> tuple[Requirement, ...]:
        """What is assumed of these inputs alone."""
        return tuple(each for each in self.requirements if self._is_known(given, each[0]))

    def compiled(
        self, name: str, expr: Expr, needed: tuple[Requirement, ...], usual: Expr = USUAL_SIZE
    ) -> Compiled:
        whole = Tuple(expr, usual, *(statement for statement, _ in needed))
        signature = Signature.of(whole)
        scalars, matrices = (
            [s.name for s in each] for each in (signature.scalars, signature.matrices)
        )
        generated = compile_rule(name, expr, signature, needed, usual)
        return Compiled(
            generated, (signature.vectors, scalars, matrices), self.operators.sources(whole)
        )

    def run(
        self,
        expr: Expr,
        given: Mapping[str, Any],
        more: tuple[Requirement, ...] = (),
        summary: bool = False,
        usual: Expr = USUAL_SIZE,
        assumes: bool = True,
    ) -> Any:
        """The value for each vector in x. Of the assumptions, it checks all that it can.

        Rounding is judged against the `usual` size of a summary.
        """
        key = expr, more, frozenset(given), usual, assumes
        if key not in self._compiled:
            needed = self.checkable(given) * assumes + more
            compiled = self.compiled("_value", expr, needed, usual)
            self.require(compiled.needs, given)
            self._compiled[key] = compiled
        compiled = self._compiled[key]
        constants = self.operators.constants
        return constants.apply(compiled.generated.function, compiled.arguments, given, summary)

    def check(self, given: Mapping[str, Any], needed: tuple[Requirement, ...]) -> None:
        """Refuse values that do not meet these requirements."""
        self.run(S.Zero, given, needed, summary=True, assumes=False)

    def require(self, names: Iterable[str], given: Iterable[str]) -> None:
        known = self._known(given)
        if missing := [name for name in names if name not in known]:
            listed = ", ".join(self.operators.keywords(missing) or missing)
            raise InputError(f"this needs a value for {listed}")


class Numbers:
    """The inputs of a setting, as rows, and the value of any formula in them."""

    def __init__(
        self,
        declared: DeclaredFormula,
        values: Mapping[str, Any],
        rows: Mapping[str, Floats],
        length: int,
    ) -> None:
        self.declared, self._constants = declared, declared.operators.constants
        self.p, self.known = length, self._constants.known(values, rows, length)

    @classmethod
    def beside(cls, declared: DeclaredFormula, given: Mapping[str, Any]) -> "Numbers":
        """`given` has one vector as x."""
        constants, x = declared.operators.constants, as_vectors(given["x"], "x")
        values = constants.aligned(given, given["x"], len(x))
        rows = constants.rows([name for name in values if name != "x"], values, x)
        return cls(declared, values, rows, len(x))

    def __getitem__(self, name: str) -> Any:
        if name in self.known:
            return self.known[name]
        self.declared.require(self._constants.sources([name]), self.known)
        return self._constants.value(name, self.known)

    def of(self, expr: Expr, **own: Floats) -> Floats:
        """In plain floats, as rows. A keyword gives other rows for x or for an input."""
        if expr.is_Rational:
            return np.full((1, 1), float(expr))
        signature, function = _compiled(expr)
        arguments = [own[name] if name in own else self[name] for name in signature.names]
        count = len(arguments) - len(signature.matrices)
        rows, matrices = arguments[:count], arguments[count:]
        return np.atleast_2d(without_overflow(lambda *each: function(*each, *matrices), *rows))

    def vector(self, expr: Expr) -> Floats:
        return np.asarray(self.of(expr)[0] + np.zeros(self.p))

    def matrix(self, matrix: Matrix) -> Floats:
        """A p by p matrix; a diagonal one as the vector of its entries."""
        if is_diagonal(matrix):
            return self.vector(Mul(*matrix))
        factors = (self[f.name] if isinstance(f, MatrixName) else self.of(f)[0] for f in matrix)
        return reduce(times, factors)

    @cached_property
    def scale(self) -> Floats:
        """A lower triangular root of the covariance; a vector if that is diagonal."""
        assert isinstance(self.declared.law, Gaussian)
        covariance = self.matrix(self.declared.law.covariance)
        root = np.sqrt(covariance) if covariance.ndim == 1 else cholesky(covariance)
        if root is None or not (root.ndim == 2 or (root > 0).all()):
            raise InputError("the covariance must be positive definite")
        return root

    @cached_property
    def weight(self) -> Floats:
        weight = self.matrix(self.declared.weight or ())
        is_diagonal = weight.ndim == 2 and np.count_nonzero(weight) == np.count_nonzero(
            weight.diagonal()
        )
        return weight.diagonal().copy() if is_diagonal else weight


@lru_cache(maxsize=512)
def _compiled(expr: Expr) -> tuple[Signature, Callable[..., Any]]:
    signature = Signature.of(expr)
    return signature, compile_unchecked(expr, signature).function


def times(left: Floats, right: Floats) -> Floats:
    """The product of two matrices, of which a diagonal one is a vector."""
    if right.ndim == 1:
        return left * right
    return left[:, None] * right if left.ndim == 1 else left @ right
