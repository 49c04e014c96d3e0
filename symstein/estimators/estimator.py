"""An estimator of theta, given by one formula."""

from functools import cached_property
from typing import Any

from symstein.algebra.symbols import coordinate, free, sigma, vectors_in
from symstein.algebra.vectors import Vector
from symstein.errors import InputError
from symstein.estimators.evaluation import Evaluator
from symstein.language import Parsed, Reader, to_latex, to_text


class Estimator:
    """A rule for estimating theta from x, and perhaps from the residual u.

    `assume` declares fixed vectors, as in "vector nu", and may restrict the parameters.

    >>> Estimator("pos(1 - (p - 2)*sigma^2/|x|^2)*x")([2, 1, -2]).round(2)
    array([ 1.78,  0.89, -1.78])
    """

    def __init__(self, formula: "str | Vector | Parsed | Estimator", assume: str = "") -> None:
        if isinstance(formula, Estimator):
            assume = ", ".join(filter(None, (formula.assume, assume)))
            formula = formula.parsed
        reader = Reader(assume, texts=[formula] if isinstance(formula, str) else [])
        if isinstance(formula, Vector):
            formula = Parsed(formula, (), (), to_text(formula), to_latex(formula))
        self.parsed = formula if isinstance(formula, Parsed) else reader.expression(formula)
        self.assume = assume
        self.assumptions = reader.assumptions
        self.vector: Vector = self.parsed.value
        if not isinstance(self.vector, Vector) or coordinate("u") in free(self.vector.coordinate):
            raise InputError(f"an estimator is a vector like x, and {self} is not")
        if "theta" in vectors_in(self.vector.coordinate):
            raise InputError("an estimator cannot name theta; for a target, declare `vector nu`")

    @cached_property
    def evaluator(self) -> Evaluator:
        return Evaluator(self.vector, self.parsed.conditions + self.assumptions)

    @property
    def parameters(self) -> tuple[str, ...]:
        """The scalars and fixed vectors that a call must supply by keyword."""
        return self.evaluator.signature.parameters

    @property
    def names_sigma(self) -> bool:
        return sigma in free(self.vector.coordinate)

    @property
    def uses_residual(self) -> bool:
        return "u" in vectors_in(self.vector.coordinate)

    def __call__(self, x: Any, sigma: Any = 1.0, u: Any = None, **parameters: Any) -> Any:
        """The estimate from x of shape (..., p), with the shape and any pandas labels of x.

        sigma is the standard deviation of each coordinate of x: for a mean of n observations,
        theirs over sqrt(n). The formula is taken literally, so one that should depend on sigma
        must name it.
        """
        return self.evaluator.estimate({**parameters, "x": x, "sigma": sigma, "u": u})

    def sure_at(self, x: Any, sigma: Any = 1.0, **parameters: Any) -> Any:
        """The value of Stein's unbiased estimate of the risk, for each vector in x."""
        return self.evaluator.sure({**parameters, "x": x, "sigma": sigma})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Estimator) and self.vector == other.vector

    def __hash__(self) -> int:
        return hash(self.vector)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.parsed, self.assume)

    def __str__(self) -> str:
        return self.parsed.text

    def __repr__(self) -> str:
        return f"Estimator({str(self)!r}" + (f", assume={self.assume!r})" if self.assume else ")")

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.parsed.latex}$"
