"""A resolved claim with matrices as a `MatrixClaim`: its law, its loss and its hypotheses."""

from collections.abc import Iterator

from symstein.errors import Stuck
from symstein.language.resolution import terms as resolved
from symstein.language.resolution.ends import needed_by
from symstein.language.resolution.readings import is_a_region, numbered_coordinates
from symstein.language.resolution.terms import Sort
from symstein.language.resolved import ResolvedClaim, resolve
from symstein.matrices import terms
from symstein.matrices.elaborator import MatrixElaborator, check_normal
from symstein.matrices.priors import UnknownMarginal, has_only_scores, prior_of
from symstein.matrices.terms import (
    ARGUMENT,
    ESTIMATE,
    SCALAR,
    UNIT,
    MatrixClaim,
    MatrixRelation,
    MatrixTerm,
    number,
)

_GIVEN_THETA = ("E", "risk", "sure", "minimax", "dominates")
_DERIVATIVES = ("jacobian", "field", "potential")


def read_problem(claim: str, assume: str = "", model: str = "normal") -> MatrixClaim:
    return problem_of(resolve(claim, assume, model))


def read_formula(
    formula: str, assume: str = "", model: str = "normal"
) -> tuple[MatrixClaim, MatrixTerm]:
    """A scalar, vector or matrix in its setting. The problem claims only that it has a value."""
    problem = problem_of(resolve(formula, assume, model, is_formula=True))
    return problem, problem.claim[0].left


def read_for_numbers(formula: str, assume: str) -> tuple[MatrixClaim, MatrixTerm]:
    """As `read_formula`, with the forms that can be evaluated and that no proof knows."""
    problem = _Setting(resolve(formula, assume, "normal", is_formula=True), True).problem
    return problem, problem.claim[0].left


def problem_of(claim: ResolvedClaim) -> MatrixClaim:
    return _Setting(claim).problem


class _Setting:
    def __init__(self, claim: ResolvedClaim, is_for_numbers: bool = False) -> None:
        self.claim, self.terms, names = claim, claim.terms, claim.problem.names
        self.problem = problem = MatrixClaim(names.letter("p"), names.letter("x"), names=names)
        self.elaborator = elaborator = MatrixElaborator(problem)
        problem.resolved, problem.assume = self.terms, claim.problem.assume
        elaborator.is_for_a_claim = not claim.is_formula
        elaborator.is_for_numbers = is_for_numbers
        check_normal(self.terms.law)
        if names.is_scalar:
            raise Stuck("with matrices, the observation is a vector")
        problem.observation = next(reversed(names.hierarchy), problem.observation)
        statement, assumed = self._without_every(self.terms.statement)
        self._enter_the_names()
        assumed = [term for term in assumed if not self._gives_a_matrix(term)]
        self._read_law()
        if names.hierarchy:
            self._read_prior(statement)
        for draw in self.terms.draws:
            if names.role(draw.variable.word) != "u":
                problem.hypotheses += elaborator.chi_squared(draw.variable.word, draw)
        self._read_loss()
        problem.hypotheses += [relation for term in assumed for relation in self._assumed(term)]
        problem.hypotheses += self._given_values()
        problem.hypotheses = list(dict.fromkeys(problem.hypotheses))
        for least in numbered_coordinates(statement)[-1:]:
            size = problem.named(problem.dimension)
            problem.hypotheses += [MatrixRelation(number(least), "<=", size)] * (least > 1)
        elaborator.is_claim = True
        if claim.is_formula:
            problem.claim = [elaborator.has_a_value(elaborator.value(statement))]
        else:
            problem.claim = list(elaborator.relations(statement))
        problem.claim += [each for each in elaborator.conditions if each not in problem.hypotheses]
        if any(map(is_a_region, assumed)):
            self._fix_the_observation()
        self._check_what_is_random()
        for condition in claim.problem.usual_conditions(statement):
            problem.presumed += elaborator.relations(condition)
        is_scaled = names.letter("sigma") in problem.covariance.names
        problem.only_if = needed_by(claim.whole.shown, names)
        problem.reading = claim.reading("any positive number" if is_scaled else "1")

    def _without_every(self, claim: resolved.Term) -> tuple[resolved.Term, list[resolved.Term]]:
        """The statement and the assumptions. A claim is about every vector already."""
        assumed = list(self.terms.assumptions)
        while claim.op == "every":
            is_of_data, (claim, *conditions) = claim.variable.is_data, claim.args
            if is_of_data and not conditions and _may_fail_at_a_point(claim):
                raise Stuck("with matrices, this is decided only almost everywhere: drop `for all`")
            if conditions and any(part.averages_data for part in claim.walk()):
                raise Stuck("with matrices, a mean is over every observation")
            assumed += conditions
        return claim, [part for term in assumed for part in term.conjuncts()]

    def _enter_the_names(self) -> None:
        problem, names = self.problem, self.problem.names
        self.elaborator.enter(problem.observation, "observation", (problem.dimension, UNIT))
        for word in names.sizes:
            sizes = names.sizes_of(word) or (problem.dimension,)
            self.elaborator.enter(word, names.kind(word), (sizes[0], (*sizes, UNIT)[1]))

    def _gives_a_matrix(self, assumed: resolved.Term) -> bool:
        """Put a formula in the place of a matrix, if this equation gives it one."""
        values, left = self.elaborator.values, assumed.args[0].bare if assumed.args else assumed
        if (assumed.op, assumed.text, left.op) != ("chain", "=", "name"):
            return False
        if assumed.is_random or assumed.indices:
            return False
        if left.variable.sort is not Sort.MATRIX or left.variable in values:
            return False
        matrix, value = terms.alike(*map(self.elaborator.value, assumed.args))
        if matrix.text in value.names or any(part.op == "E" for part in value.walk()):
            return False
        values.update({name: terms.at(each, matrix.text, value) for name, each in values.items()})
        values[left.variable] = value
        return True

    def _read_law(self) -> None:
        problem, elaborator, names = self.problem, self.elaborator, self.problem.names
        identity = MatrixTerm("identity", shape=(problem.dimension, problem.dimension))
        scale, theta = self.terms.law.args[0], self.claim.theta
        if scale.is_matrix:
            problem.covariance = elaborator.value(scale)
        elif scale.op == "call":
            elaborator.variance = elaborator.value(scale.args[0])
        else:
            unit = elaborator.value(scale)
            elaborator.variance = unit if unit == number(1) else terms.power(unit, 2)
        if variance := elaborator.variance:
            is_unit = variance == number(1)
            problem.covariance = identity if is_unit else terms.multiply(variance, identity)
        mean = self.claim.mean() or theta
        problem.centre = terms.alike(elaborator.value(mean), problem.x)[0]
        elaborator.values[theta.variable] = problem.centre
        if names.observation:
            problem.hypotheses.append(elaborator.relation(problem.covariance, ">", number(0)))

    def _read_prior(self, statement: resolved.Term) -> None:
        problem, elaborator = self.problem, self.elaborator
        parts = list(statement.walk())
        given = {part.variable.word for part in parts if part.op == "given"}
        is_given = given - {problem.observation} or any(part.op in _GIVEN_THETA for part in parts)
        # A rule's risk and SURE hold theta fixed.
        is_given = is_given or elaborator.is_for_numbers
        is_regular = any(c.op == "regular" for h in self.terms.assumptions for c in h.conjuncts())
        prior = prior_of(elaborator, self.claim.families(), bool(is_given), is_regular)
        problem.centre, problem.covariance = prior.law.centre, prior.law.covariance
        elaborator.forms["conditional mean"], elaborator.variance = prior.conditional_mean, None
        written = statement, *self.terms.assumptions
        if isinstance(prior, UnknownMarginal) or all(map(has_only_scores, written)):
            elaborator.forms["marginal"] = prior.marginal
        for covariance in prior.covariances:
            problem.hypotheses.append(elaborator.relation(covariance, ">", number(0)))

    def _read_loss(self) -> None:
        problem, loss = self.problem, self.claim.loss()
        estimate = MatrixTerm("name", shape=problem.centre.shape, text=ESTIMATE)
        if loss:
            self.elaborator.values[loss.variable] = estimate
            problem.loss = self.elaborator.value(loss.args[0])
        else:
            error = terms.subtract(estimate, problem.centre)
            problem.loss = terms.multiply(terms.transpose(error), error)

    def _assumed(self, term: resolved.Term) -> Iterator[MatrixRelation]:
        if term.op == "regular":
            self.problem.is_regular = True
        elif term.op in ("forall", "increasing", "decreasing"):
            yield from self.elaborator.of_a_function(term)
        else:
            for relation in self.elaborator.relations(term):
                if any(part.op == "apply" for part in relation.gap.walk()):
                    raise Stuck("with matrices, what is assumed of a function holds everywhere")
                if not self._is_idle(relation):
                    yield relation

    def _is_idle(self, assumed: MatrixRelation) -> bool:
        """Whether it is trivial, or repeats that the variances are positive."""
        left, operator, right = assumed.left, assumed.operator, assumed.right
        if operator == "<" and self.problem.covariance == MatrixTerm(
            "diag", (right,), (right.shape[0],) * 2
        ):
            return left.args == (number(0),)
        return left == right and operator in ("=", "<=") and not _may_lack_a_value(left)

    def _given_values(self) -> Iterator[MatrixRelation]:
        """An equation also says that its formula has a value."""
        fixed = (term for term in self.terms.assumed_values if not term.has_unknowns)
        matrices = (v for name, v in self.elaborator.values.items() if name.sort is Sort.MATRIX)
        for value in (*map(self.elaborator.value, fixed), *matrices):
            if _may_lack_a_value(value):
                yield self.elaborator.has_a_value(value)

    def _fix_the_observation(self) -> None:
        """Where something is assumed of x, the claim is about each such vector but 0."""
        problem, x = self.problem, self.problem.x
        off_origin = self.elaborator.relation(x, "!=", number(0))
        if any(part.op in _DERIVATIVES for part in problem.terms()):
            problem.hypotheses = [each for each in problem.hypotheses if each != off_origin]
            return
        problem.kinds[x.text], problem.observation = "vector", f"#{x.text}"
        self.elaborator.enter(problem.observation, "observation", x.shape)
        if not any(h.operator == "=" and x.text in h.gap.names for h in problem.hypotheses):
            problem.hypotheses += [off_origin] * (off_origin not in problem.hypotheses)
        else:
            problem.presumed.append(off_origin)
        # A pole on a null set may be of no account.
        powers = (part for part in problem.terms() if part.op == "power" and x.text in part.names)
        bases = (part.args[0] for part in powers if not part.args[1].text.isdigit())
        problem.presumed += [
            MatrixRelation(base, "!=", number(0)) for base in bases if not base.indices
        ]

    def _check_what_is_random(self) -> None:
        problem = self.problem
        random = {problem.observation, *problem.chi_squared}
        for term in (problem.centre, *(hypothesis.gap for hypothesis in problem.hypotheses)):
            if any(part.op in ("ind", "soft") for part in term.walk()):
                raise Stuck("with matrices, a law or an assumption has no cases")
            is_of_a_field = term.shape == SCALAR and term is not problem.centre and _has_field(term)
            if (
                (random - {problem.observation} if is_of_a_field else random) & term.names
                or term.indices
                or any(t.op in ("E", "chi2") for t in term.walk())
            ):
                raise Stuck("with matrices, a law or an assumption names nothing that is random")
        for relation in problem.claim:
            if problem.chi_squared.keys() & relation.gap.names_outside_means():
                raise Stuck("with matrices, a chi-squared variable stands only inside a mean")
            if ARGUMENT in relation.gap.names:
                raise Stuck("with matrices, a function needs its argument")


def _has_field(term: MatrixTerm) -> bool:
    return any(part.op == "field" for part in term.walk())


def _may_lack_a_value(term: MatrixTerm) -> bool:
    partial = (t for t in term.walk() if t.op in ("inverse", "root", "log", "power", "E"))
    return any(part.op != "power" or not part.args[1].text.isdigit() for part in partial)


def _may_fail_at_a_point(statement: resolved.Term) -> bool:
    """A weak relation between continuous formulas holds everywhere, if almost everywhere."""
    for part in (part for part in statement.walk() if part.is_random):
        is_strict = part.op == "chain" and bool({"<", ">", "!="} & {*part.text.split()})
        is_root = part.op == "pow" and not part.args[1].text.isdigit()
        if is_strict or is_root or part.op in ("over", "ind", "piecewise"):
            return True
        if part.op == "call" and part.text in ("log", "sign", "hard", "sqrt"):
            return True
    return False
