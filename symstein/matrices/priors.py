"""Conditional means where a normal observation has a prior on its mean: normal, or unknown."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from math import inf

from symstein.errors import Stuck
from symstein.language.resolution import terms as resolved
from symstein.matrices import terms
from symstein.matrices.elaborator import MatrixElaborator
from symstein.matrices.terms import (
    SCALAR,
    UNIT,
    MatrixRelation,
    MatrixTerm,
    add,
    at,
    multiply,
    subtract,
    transpose,
)
from symstein.matrices.theorems import Cited
from symstein.models.marginals import LOG_MARGINAL

_LINEAR = ("add", "transpose", "tr")


@dataclass(frozen=True)
class NormalVector:
    """The law of the vector `name`."""

    name: MatrixTerm
    centre: MatrixTerm
    covariance: MatrixTerm

    def degree(self, term: MatrixTerm) -> float:
        if self.name.text not in term.names:
            return 0
        degrees = list(map(self.degree, term.args))
        if term.op == "power" and term.args[1].text.isdigit():
            return degrees[0] * int(term.args[1].text)
        if term.op in ("name", "mul"):
            return sum(degrees) or 1
        return max(degrees) if term.op in _LINEAR else inf

    def mean(self, term: MatrixTerm) -> MatrixTerm:
        """Of a polynomial of degree at most 2."""
        if (degree := self.degree(term)) <= 1:
            return at(term, self.name.text, self.centre)
        if degree > 2:
            raise Stuck(f"with matrices, a mean is at most quadratic in {self.name.text}")
        if term.op == "power":
            base = term.args[0]
            return self.mean(base if self.degree(base) == 2 else multiply(base, base))
        if term.op != "mul" or 2 in map(self.degree, term.args):
            return MatrixTerm(term.op, tuple(map(self.mean, term.args)), term.shape)
        left, right = term.args
        if left.is_matrix or right.is_matrix:
            raise Stuck(f"a random matrix is out of reach: group the factors of {self.name.text}")
        both = left, right
        # The factor that supplies the rows of the product comes first.
        first, last = both[::-1] if right.is_vector or left.shape[1] != UNIT else both
        joint = multiply(self.slope(first), self.covariance, transpose(self.slope(last)))
        joint = joint if joint.shape == term.shape else MatrixTerm("tr", (joint,))
        return add(multiply(*map(self.mean, both)), joint)

    def slope(self, term: MatrixTerm) -> MatrixTerm:
        """The Jacobian of an affine scalar or vector; of a row, that of its transpose."""
        size = self.name.shape[0]
        if not self.degree(term):
            return MatrixTerm("zero", shape=(max(term.shape), size))
        if term.op == "name":
            return MatrixTerm("identity", shape=(size, size))
        if term.op == "add":
            return add(*map(self.slope, term.args))
        if term.op in ("transpose", "power") and not term.is_matrix:
            return self.slope(term.args[0])
        if term.op == "mul":
            left, right = term.args
            varying, fixed = (left, right) if self.degree(left) else (right, left)
            is_turned = fixed.shape[1] != UNIT if varying.shape == SCALAR else varying is left
            if not varying.is_matrix and not term.is_matrix:
                return multiply(transpose(fixed) if is_turned else fixed, self.slope(varying))
        raise Stuck(f"a random matrix is out of reach: group the factors of {self.name.text}")


class Prior(ABC):
    """`law` is that of the observation in the problem, and `variable` the vector with the prior."""

    law: NormalVector
    sampling: NormalVector
    variable: MatrixTerm
    covariances: tuple[MatrixTerm, ...]

    def __init__(self, elaborator: MatrixElaborator, is_given: bool) -> None:
        self.elaborator, self.is_given = elaborator, is_given

    @abstractmethod
    def _mean(
        self, body: MatrixTerm, given: dict[str, MatrixTerm], is_free: bool
    ) -> MatrixTerm: ...

    @abstractmethod
    def _log_marginal(self) -> MatrixTerm:
        """Of a normal prior, only up to a constant."""

    def marginal(self, term: resolved.Term) -> MatrixTerm:
        if self.elaborator.value(term.args[-1].args[0]) != self.sampling.name:
            raise Stuck("with matrices, the marginal is taken at the observation")
        return MatrixTerm("exp", (self._log_marginal(),))

    def _entered(self, variable: resolved.Name) -> MatrixTerm:
        if variable.sort is not resolved.Sort.VECTOR:
            raise Stuck("with matrices, a prior and its observation are vectors")
        size = next(iter(variable.sizes), self.elaborator.problem.dimension)
        self.elaborator.enter(variable.word, "vector", (size, UNIT))
        return self.elaborator.problem.named(variable.word)

    def _normal(self, family: resolved.Term) -> NormalVector:
        elaborator, name = self.elaborator, self._entered(family.variable)
        identity = MatrixTerm("identity", (), (name.shape[0],) * 2)
        centre, spread = map(elaborator.value, family.args)
        if centre.op == "vec" and centre.args[0].op == "coordinate":
            centre = centre.args[0].args[0]
        if spread.is_vector:
            spread = MatrixTerm("diag", (spread,), identity.shape)
        spread = spread if spread.is_matrix else multiply(spread, identity)
        return NormalVector(name, terms.alike(centre, name)[0], spread)

    def conditional_mean(self, term: resolved.Term) -> MatrixTerm:
        elaborator = self.elaborator
        body = elaborator.value(term.args[0])
        given = {
            part.variable.word: elaborator.value(part.args[0])
            for part in term.args[1:]
            if part.op == "given"
        }
        moved = {w: value for w, value in given.items() if value != elaborator.problem.named(w)}
        if any(part.op == "E" for part in body.walk()) and (moved or not self._is_own(given)):
            raise Stuck("with matrices, a mean inside a conditional one is out of reach")
        if moved and any(part.op in ("jacobian", "field", "potential") for part in body.walk()):
            raise Stuck("with matrices, a derivative is not taken at a given value")
        if len(moved) > 1:
            raise Stuck("with matrices, one variable is given a value")
        mean = self._mean(body, given, is_free=not moved)
        for word, value in moved.items():
            mean = at(mean, word, terms.alike(value, elaborator.problem.named(word))[0])
        return mean

    def _is_own(self, given: dict[str, MatrixTerm]) -> bool:
        """Whether a mean is under the law of the problem."""
        return self.is_given and [*given] == [self.variable.text]


class NormalPrior(Prior):
    """The observation has its law given the other vector, or its marginal one."""

    def __init__(
        self, elaborator: MatrixElaborator, families: list[resolved.Term], is_given: bool
    ) -> None:
        super().__init__(elaborator, is_given)
        self.prior, self.sampling = prior, sampling = list(map(self._normal, families))
        self.variable, self.covariances = prior.name, (prior.covariance, sampling.covariance)
        fixed = prior.centre, prior.covariance, sampling.covariance
        if any(map(prior.degree, fixed)) or prior.degree(sampling.centre) != 1:
            raise Stuck(f"with matrices, {prior.name.text} enters only the mean, and linearly")
        design, is_plain = prior.slope(sampling.centre), sampling.centre == prior.name
        joint = prior.covariance if is_plain else multiply(design, prior.covariance)
        spread = add(joint if is_plain else multiply(joint, transpose(design)), sampling.covariance)
        self.predictive = NormalVector(sampling.name, prior.mean(sampling.centre), spread)
        gain = multiply(transpose(joint), MatrixTerm("inverse", (spread,), spread.shape))
        surprise = subtract(sampling.name, self.predictive.centre)
        self.posterior = NormalVector(
            prior.name,
            add(prior.centre, multiply(gain, surprise)),
            subtract(prior.covariance, multiply(gain, joint)),
        )
        self.law = sampling if is_given else self.predictive
        self._exponent = multiply(
            transpose(surprise), MatrixTerm("inverse", (spread,), spread.shape), surprise
        )

    def _log_marginal(self) -> MatrixTerm:
        return multiply(terms.number("-1/2"), self._exponent)

    def _mean(self, body: MatrixTerm, given: dict[str, MatrixTerm], is_free: bool) -> MatrixTerm:
        has_x, has_theta = (law.name.text in given for law in (self.sampling, self.prior))
        if has_theta:
            return body if has_x else terms.mean(body) if is_free else self.sampling.mean(body)
        self.elaborator.problem.cited.add(Cited.CONJUGATE)
        if has_x:
            return self.posterior.mean(body)
        if max(self.sampling.degree(body), self.prior.degree(body)) <= 2 or self.is_given:
            return self.prior.mean(self.sampling.mean(body))
        return terms.mean(self.posterior.mean(body))


class UnknownMarginal(Prior):
    """The marginal density is the exponential of an unknown function."""

    def __init__(self, elaborator: MatrixElaborator, families: list[resolved.Term]) -> None:
        super().__init__(elaborator, is_given=True)
        self.variable = self._entered(families[0].variable)
        self.law = self.sampling = law = self._normal(families[1])
        if law.centre != self.variable or self.variable.text in law.covariance.names:
            raise Stuck("with matrices, an unknown prior is that of the observation's mean")
        problem, x, self.covariances = elaborator.problem, law.name, (law.covariance,)
        problem.kinds[LOG_MARGINAL] = "potential"
        self.logarithm = MatrixTerm("potential", (x,), text=LOG_MARGINAL)
        mean = add(x, multiply(law.covariance, transpose(terms.jacobian(self.logarithm, x))))
        self.posterior = NormalVector(
            self.variable, mean, multiply(terms.jacobian(mean, x), law.covariance)
        )
        # Not every positive function is a marginal, so no example is a witness.
        problem.presumed.append(MatrixRelation(terms.number(1), "<", terms.number(0)))

    def _log_marginal(self) -> MatrixTerm:
        return self.logarithm

    def _mean(self, body: MatrixTerm, given: dict[str, MatrixTerm], is_free: bool) -> MatrixTerm:
        if [*given] != [self.sampling.name.text] or not is_free:
            raise Stuck("with matrices and an unknown prior, a mean is given the observation")
        self.elaborator.problem.cited.add(Cited.TWEEDIE)
        # Up to degree 2, only its mean and covariance matter.
        return self.posterior.mean(body)


def prior_of(
    elaborator: MatrixElaborator, families: list[resolved.Term], is_given: bool, is_regular: bool
) -> Prior:
    match [family.text for family in families]:
        case ["N", "N"]:
            return NormalPrior(elaborator, families, is_given)
        case ["prior line", "N"] if not families[0].args:
            return UnknownMarginal(elaborator, families)
        case ["density line", "N"] if is_regular:
            return UnknownMarginal(elaborator, families)
    raise Stuck("with matrices, the observation is normal, and its prior normal or unknown")


def has_only_scores(term: resolved.Term) -> bool:
    """Whether each marginal stands in a derivative of its logarithm."""
    inner = term.args[0].bare if term.op == "call" and term.args else term
    if term.text in ("grad", "hessian", "laplacian") and (inner.op, inner.text) == ("call", "log"):
        if inner.args[0].bare.op == "marginal":
            return True
    return term.op != "marginal" and all(map(has_only_scores, term.args))
