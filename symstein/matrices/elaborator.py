"""From the resolved tree to the few operations that proofs and witnesses know."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from itertools import pairwise

from symstein.errors import InputError, Stuck
from symstein.language.meaning.arithmetic import literal
from symstein.language.resolution import terms as resolved
from symstein.language.resolution.problem import located
from symstein.language.resolution.terms import Name, Sort
from symstein.matrices import terms
from symstein.matrices.terms import (
    ARGUMENT,
    ESTIMATE,
    ONES,
    SCALAR,
    UNIT,
    MatrixClaim,
    MatrixRelation,
    MatrixTerm,
    Mismatch,
    add,
    multiply,
    number,
    of_scalar,
    power,
    subtract,
    transpose,
)

RESIDUAL = "|u|^2"
MAX_POWER, MAX_SIZE = 12, 3000
_EACH = "#each"
_KINDS = {Sort.POSITIVE_INTEGER: "size", Sort.RANDOM: "random"}
_SPOKEN = {"forall": "for all", "every": "for all", "mean over": "E[e; w ~ ...]", "column": "A_ij"}


class MatrixElaborator:
    """Elaborates the terms of one problem, and enters in it the names that it meets."""

    def __init__(self, problem: MatrixClaim) -> None:
        self.problem = problem
        # What a bound name, or one that an equation gives, stands for.
        self.values: dict[Name, MatrixTerm] = {}
        # The forms that only the setting can give a meaning.
        self.forms: dict[str, Callable[[resolved.Term], MatrixTerm]] = {}
        # The variance of each coordinate, if the law is spherical.
        self.variance: MatrixTerm | None = None
        # Generated code has no coordinates of other lengths, and no means over chi2 alone.
        self.is_for_a_claim = False
        self.is_claim = False
        # Generated code has special functions and the diagonal of a matrix, which no proof has.
        self.is_for_numbers = False
        # What must hold of the laws that the claim writes out.
        self.conditions: list[MatrixRelation] = []

    @property
    def ones(self) -> MatrixTerm:
        return MatrixTerm("name", shape=(self.problem.dimension, UNIT), text=ONES)

    def relations(self, term: resolved.Term) -> Iterator[MatrixRelation]:
        match term.op:
            case "and":
                for part in term.args:
                    yield from self.relations(part)
            case "defined":
                yield self.has_a_value(self.value(term.args[0]))
            case "chain":
                has_entries = any(part.op == "column" for part in term.walk())
                if self.is_claim and (has_entries or term.relates_coordinates):
                    self.values |= {index: self._axis(index.word) for index in term.indices}
                for operator, pair in zip(term.text.split(), pairwise(term.args), strict=True):
                    yield self._link(term, operator, *pair)
            case "minimax" | "dominates":
                risks = [self._risk(rule, term.args[-1]) for rule in term.args[:-1]]
                yield self._of_risks(term, term.op, risks)
            case "compare risks" if term.text != "admissible":
                yield self._of_risks(term, term.text, list(map(self.value, term.args[:-1])))
            case "admissible" | "inadmissible" if (
                term.op == "admissible" or term.args[0].op == "admissible"
            ):
                rule, law = (term if term.op == "admissible" else term.args[0]).args
                is_so = MatrixTerm("admissible", self._risk(rule, law).args[1:])
                yield MatrixRelation(is_so, "=", number(int(term.op == "admissible")))
            case "or" if not term.indices:
                each = (reduce(multiply, map(_truth, self.relations(part))) for part in term.args)
                yield MatrixRelation(number(0), "<", reduce(add, each))
            case "smaller risk":
                yield self._of_risks(term, "dominates", list(map(self.value, term.args)))
            case _:
                raise _out_of_reach(term)

    def has_a_value(self, term: MatrixTerm) -> MatrixRelation:
        """A relation holds only where its sides are finite."""
        return self.relation(term, "=", term)

    def _link(
        self, chain: resolved.Term, operator: str, left: resolved.Term, right: resolved.Term
    ) -> MatrixRelation:
        low, high = (right, left) if ">" in operator else (left, right)
        if operator in ("<", ">") and high.op == "oo":
            return self.has_a_value(self.value(low))
        try:
            return self.relation(self.value(left), operator, self.value(right))
        except Mismatch as fault:
            raise InputError(str(fault), chain.source, chain.position) from None

    def relation(self, left: MatrixTerm, operator: str, right: MatrixTerm) -> MatrixRelation:
        if operator in (">", ">="):
            left, operator, right = right, operator.replace(">", "<"), left
        indices = left.indices | right.indices
        if len(indices) > 1 or (indices and (left.shape, right.shape) != (SCALAR, SCALAR)):
            raise Stuck("a formula in two different coordinates has no dimension-free form")
        for index in indices:
            if operator == "!=":
                left, operator, right = number(0), "<", of_scalar("abs", subtract(left, right))
            shape = self.vec(subtract(left, right), index).shape
            left, right = (MatrixTerm("vec", (side,), shape, index) for side in (left, right))
        if "<" in operator and {left.shape, right.shape} == {SCALAR, self.ones.shape}:
            left, right = (s if s.is_vector else multiply(s, self.ones) for s in (left, right))
        left, right = (side.sized(self.problem.dimension) for side in terms.alike(left, right))
        return MatrixRelation(left, operator, right)

    def _of_risks(self, term: resolved.Term, word: str, risks: list[MatrixTerm]) -> MatrixRelation:
        if any(len(risk.args) < 2 for risk in risks):
            raise Stuck(f"`{word}` is for estimates of the mean: compare the two risks")
        if word == "dominates":
            return MatrixRelation(risks[0], "<=", risks[1], is_dominance=True)
        if self.problem.restricts_the_mean():
            message = "where the mean is restricted, the observation need not be minimax: "
            raise InputError(message + "write risk(d) <= risk(x)", term.source, term.position)
        self.problem.needs_quadratic_loss = True
        return MatrixRelation(risks[0], "<=", self.risk_of(self.problem.x))

    def value(self, term: resolved.Term) -> MatrixTerm:
        try:
            value = self._value(term)
        except Mismatch as fault:
            raise InputError(str(fault), term.source, term.position) from None
        if value.size > MAX_SIZE:
            message = "with its definitions written out, this is too large"
            raise InputError(message, term.source, term.position)
        return value

    def _value(self, term: resolved.Term) -> MatrixTerm:
        if term.op in self.forms:
            return self.forms[term.op](term)
        parts = map(self.value, term.args)
        match term.op:
            case "number":
                with located(term.source):
                    return number(literal(term.text, term.position))
            case "name":
                return self.named(term.variable, term)
            case "group" if term.text in self.problem.chi_squared:
                return self.problem.named(term.text)
            case "group":
                return next(parts)
            case "pi" if self.is_for_a_claim:
                return MatrixTerm("pi")
            case "identity":
                return MatrixTerm("identity", shape=term.shape)
            case "neg":
                return multiply(number(-1), *parts)
            case "over":
                return power(next(parts), -1)
            case "add":
                return reduce(add, parts)
            case "mul" | "matmul":
                return reduce(multiply, parts)
            case "transpose":
                return transpose(*parts)
            case "pow":
                return self._power(term, *parts)
            case "call":
                return self._call(term)
            case "coordinate" if term.variable in self.values:
                return multiply(transpose(self.values[term.variable]), *parts)
            case "column" if term.variable in self.values:
                return multiply(next(parts), self.values[term.variable])
            case "coordinate" if self.is_for_numbers and term.args[0].op == "column":
                (column,) = term.args
                if column.variable == term.variable:
                    diagonal = MatrixTerm("diagonal", (self.value(column.args[0]),), column.shape)
                    return self._coordinate(diagonal, term.variable.word)
                raise _out_of_reach(column)
            case "coordinate":
                return self._coordinate(next(parts), term.variable.word)
            case "vec" | "total" | "sum":
                return self._over_coordinates(term)
            case "apply":
                return self._unknown(term)
            case "ind":
                return self._indicator(term.args[0])
            case "piecewise":
                return self._piecewise(term.args)
            case "E":
                return self._mean(term)
            case "risk":
                return self._risk(*term.args[:2])
            case "expected loss":
                mean, rule = parts
                return terms.mean(mean.args[0], *self.as_a_rule(rule))
            case "sure":
                return self._sure(term)
        raise _out_of_reach(term)

    def named(self, name: Name, term: resolved.Term) -> MatrixTerm:
        problem = self.problem
        if name in self.values:
            return self.values[name]
        if name.role == "ones":
            return self.ones
        if name.role == "u":
            raise Stuck("with matrices, the residual enters only by its length")
        if name.sort is Sort.RANDOM_VECTOR:
            raise Stuck("with matrices, only the observation may be normal")
        if name.binder or name.sort is Sort.INDEX:
            raise Stuck("with matrices, an index stands only in a coordinate")
        self.enter(name.word, _KINDS.get(name.sort, str(name.sort)), term.shape)
        return problem.named(name.word)

    def enter(self, word: str, kind: str, shape: terms.Shape = SCALAR) -> None:
        problem = self.problem
        if word in problem.kinds:
            return
        for size in filter(None, shape):
            self.enter(size, "size")
        problem.shapes[word], problem.kinds[word] = shape, kind
        if word.isdigit():
            problem.hypotheses.append(MatrixRelation(problem.named(word), "=", number(word)))

    def vec(self, body: MatrixTerm, index: str) -> MatrixTerm:
        if body.indices - {index}:
            raise Stuck("a formula in two different coordinates has no dimension-free form")
        shapes = {part.args[0].shape for part in _outside_sums(body)} or {self.ones.shape}
        if len(shapes) > 1:
            raise Stuck("one index runs over vectors of two lengths")
        return MatrixTerm("vec", (body,), shapes.pop(), index)

    def _power(self, term: resolved.Term, base: MatrixTerm, exponent: MatrixTerm) -> MatrixTerm:
        n = _constant(exponent)
        if base.shape == SCALAR:
            if term.args[0].bare.text == "norm" and base.op == "power" and n is not None:
                return power(base.args[0], n / 2)
            return power(base, exponent if n is None else n)
        if n is None or n.denominator > 2 or abs(n.numerator) > MAX_POWER:
            raise Stuck(f"the power of a matrix is a whole number or a half, up to {MAX_POWER}")
        base = MatrixTerm("root", (base,), base.shape) if n.denominator == 2 else base
        base = MatrixTerm("inverse", (base,), base.shape) if n < 0 else base
        identity = MatrixTerm("identity", shape=base.shape)
        return reduce(multiply, [base] * abs(n.numerator) or [identity])

    def _call(self, term: resolved.Term) -> MatrixTerm:
        word, operand, x = term.text, term.args[0].bare, self.problem.x
        if word == "norm" and operand.op == "name" and operand.variable.role == "u":
            return power(self._residual(operand), "1/2")
        values = [self.value(arg) for arg in term.args]
        first = values[0]
        if word in _COORDINATEWISE:
            return self._in_each_coordinate(_COORDINATEWISE[word], values)
        match word:
            case "exp" | "log" | "tr" | "det" | "rank" | "eigmax" | "eigmin":
                return MatrixTerm(word, (first,))
            case "Phi" | "phi" if self.is_for_a_claim and first.shape == SCALAR:
                return MatrixTerm(word, (first,))
            case "sqrt":
                return (
                    MatrixTerm("root", (first,), first.shape)
                    if term.is_matrix
                    else power(first, "1/2")
                )
            case "norm":
                return power(multiply(transpose(first), first), "1/2")
            case "dot":
                return multiply(transpose(first), values[1]) if first.is_vector else first
            case "count":
                return self._total(first)
            case "mean":
                return multiply(self._total(first), power(self.problem.named(first.shape[0]), -1))
            case "diag":
                self._coordinate(first, _EACH)
                return MatrixTerm("diag", (first,), term.shape)
            case "grad":
                return transpose(terms.jacobian(first, x))
            case "jacobian" if first.is_vector:
                return terms.jacobian(first, x)
            case "div" if first.is_vector:
                return MatrixTerm("tr", (terms.jacobian(first, x),))
            case "hessian" | "laplacian" if first.shape == SCALAR:
                hessian = terms.jacobian(transpose(terms.jacobian(first, x)), x)
                return hessian if word == "hessian" else MatrixTerm("tr", (hessian,))
        if self.is_for_numbers and all(value.shape == SCALAR for value in values):
            return MatrixTerm(word, tuple(values))
        raise _out_of_reach(term)

    def _residual(self, u: resolved.Term) -> MatrixTerm:
        if self.variance is None:
            message = "beside a covariance u has no scale: declare S ~ sigma^2*chi2(n)"
            raise InputError(message, u.source, u.position)
        self.enter(u.shape[0], "size")
        self.enter(RESIDUAL, "random")
        self.problem.chi_squared[RESIDUAL] = self.variance, self.problem.named(u.shape[0])
        return self.problem.named(RESIDUAL)

    def _unknown(self, term: resolved.Term) -> MatrixTerm:
        name, argument = term.variable, self.value(term.args[0])
        if term.args[1:]:
            raise Stuck("with matrices, a field is taken at x alone")
        if self.problem.kinds.setdefault(name.word, str(name.sort)) != name.sort:
            raise Stuck(f"{name.word} is a function both of the observation and of a scalar")
        op = "apply" if name.sort is Sort.FUNCTION else str(name.sort)
        return MatrixTerm(op, (argument,), term.shape, name.word + "'" * term.order)

    def _over_coordinates(self, term: resolved.Term) -> MatrixTerm:
        body, *ends = term.args
        inside = body.bare.args[0] if body.bare.op == "coordinate" else body
        if inside.op == "column" and body.indices == {term.variable}:
            if list(map(self.value, ends)) == [number(1), self.problem.named(inside.shape[0])]:
                return MatrixTerm("tr", (self.value(inside.args[0]),))
        if term.indices - self.values.keys() or body.shape != SCALAR:
            raise Stuck("a formula in two different coordinates has no dimension-free form")
        vector = self.vec(self.value(body), term.variable.word)
        if ends and list(map(self.value, ends)) != [number(1), self.problem.named(vector.shape[0])]:
            raise Stuck("with matrices, a sum runs over all the coordinates")
        return self._total(vector) if ends else vector

    def _axis(self, index: str) -> MatrixTerm:
        """A proof knows it only as a unit vector whose coordinates add up to 1."""
        problem, word, place = self.problem, f"e_{index}", int(index) if index.isdigit() else 0
        if word in problem.axes:
            return problem.named(word)
        if word in problem.names.spelling.named:
            raise Stuck(f"{word} is needed for a unit vector")
        self.enter(word, "vector", self.ones.shape)
        axis = problem.named(word)
        others = [problem.named(other) for other, n in problem.axes.items() if n and place]
        for vector, product in ((axis, 1), (self.ones, 1), *((other, 0) for other in others)):
            inner = multiply(transpose(axis), vector)
            problem.hypotheses.append(MatrixRelation(inner, "=", number(product)))
        # Whoever writes i and j may well mean two different coordinates.
        inners = (multiply(transpose(axis), problem.named(other)) for other in problem.axes)
        problem.presumed += [MatrixRelation(inner, "=", number(0)) for inner in inners]
        problem.axes[word] = place
        return axis

    def _coordinate(self, vector: MatrixTerm, index: str) -> MatrixTerm:
        is_long = vector.shape == self.ones.shape
        if not (is_long or (vector.is_vector and self.is_for_a_claim)) or vector.indices:
            raise Stuck("only a vector as long as the observation has coordinates here")
        return MatrixTerm("coordinate", (vector,), text=index)

    def _total(self, vector: MatrixTerm) -> MatrixTerm:
        self._coordinate(vector, _EACH)
        return multiply(transpose(MatrixTerm("name", shape=vector.shape, text=ONES)), vector)

    def _in_each_coordinate(
        self, function: Callable[..., MatrixTerm], values: list[MatrixTerm]
    ) -> MatrixTerm:
        if all(value.shape == SCALAR for value in values):
            return function(*values)
        each = (self._coordinate(value, _EACH) if value.is_vector else value for value in values)
        return self.vec(function(*each), _EACH)

    def _indicator(self, event: resolved.Term) -> MatrixTerm:
        if event.op != "chain":
            joined = multiply if event.op == "and" else _either
            parts = [self._indicator(part) for part in event.args]
            return self._in_each_coordinate(lambda *each: reduce(joined, each), parts)
        operators = event.text.split()
        if not {*operators} <= {"<", "<=", ">", ">="}:
            raise Stuck("with matrices, an indicator is of inequalities")

        def indicator(*sides: MatrixTerm) -> MatrixTerm:
            return reduce(multiply, map(_compared, operators, sides, sides[1:]))

        return self._in_each_coordinate(indicator, list(map(self.value, event.args)))

    def _piecewise(self, parts: tuple[resolved.Term, ...]) -> MatrixTerm:
        if not parts[1:]:
            return self.value(parts[0])
        if parts[1].is_vector or not parts[2:]:
            raise Stuck("with matrices, cases are of scalar conditions, and end with `otherwise`")
        holds = self._indicator(parts[1])
        chosen, others = terms.alike(self.value(parts[0]), self._piecewise(parts[2:]))
        return add(multiply(holds, chosen), multiply(subtract(number(1), holds), others))

    def chi_squared(self, word: str, draw: resolved.Term) -> list[MatrixRelation]:
        """Enter a variable with its law. Gives the ranges of the parameters."""
        parameters = [number(1)] * (draw.text == "chi2") + list(map(self.value, draw.args))
        if "chi2" not in draw.text or len(parameters) != 2:
            raise Stuck("with matrices, another variable is a multiple of a central chi2(n)")
        self.enter(word, "random")
        self.problem.chi_squared[word] = parameters[0], parameters[1]
        return [self.relation(each, ">", number(0)) for each in parameters if each != number(1)]

    def _mean(self, term: resolved.Term) -> MatrixTerm:
        body, law, *draws = term.args
        check_normal(law)
        with suppress(Stuck):
            return self._over_chi_squared(body, draws)
        for draw in (draw for draw in draws if draw.variable.binder):
            word = f"chi2_{len(self.problem.chi_squared) + 1}"
            self.conditions += self.chi_squared(word, draw)
            self.values[draw.variable] = self.problem.named(word)
        return terms.mean(self.value(body))

    def _over_chi_squared(self, body: resolved.Term, draws: list[resolved.Term]) -> MatrixTerm:
        """The mean of a function of one chi2(n, lam), in which nothing else is random."""
        bound = [draw for draw in draws if draw.variable.binder]
        if not self.is_for_a_claim or len(bound) != 1 or bound[0].text != "chi2":
            raise Stuck("this is no mean over one chi-squared variable")
        degrees, noncentrality, *_ = *map(self.value, bound[0].args), number(0)
        self.values[bound[0].variable] = variable = MatrixTerm("chi2", (degrees, noncentrality))
        value, problem = self.value(body), self.problem
        is_alone = all(part == variable for part in value.walk() if part.op in ("chi2", "E"))
        is_alone &= value.names.isdisjoint({problem.observation, *problem.chi_squared})
        if not is_alone or value.shape != SCALAR or value.indices:
            raise Stuck("this is no mean over one chi-squared variable")
        return MatrixTerm("over chi2", (value, variable))

    def as_a_rule(self, estimate: MatrixTerm) -> list[MatrixTerm]:
        """Nothing, if it is of something else than the mean."""
        is_one = estimate.shape == self.ones.shape or estimate == number(0)
        return [terms.alike(estimate, self.ones)[0]] if is_one else []

    def _risk(self, rule: resolved.Term, law: resolved.Term) -> MatrixTerm:
        check_normal(law)
        estimate = self.value(rule)
        if not self.as_a_rule(estimate):
            message = "this is no estimate of the mean: declare loss(d) = ..."
            raise InputError(message, rule.source, rule.position)
        return self.risk_of(estimate)

    def risk_of(self, rule: MatrixTerm) -> MatrixTerm:
        rule = terms.alike(rule, self.problem.centre)[0]
        return terms.mean(terms.at(self.problem.loss, ESTIMATE, rule), rule)

    def _sure(self, term: resolved.Term) -> MatrixTerm:
        problem, rule = self.problem, terms.alike(self.value(term.args[0]), self.problem.x)[0]
        hidden = problem.centre.names if problem.centre.op == "name" else frozenset()
        if (hidden - {ONES}) & rule.names or problem.chi_squared:
            message = "sure needs a rule in the observation alone"
            raise InputError(message, term.source, term.position)
        problem.needs_quadratic_loss = True
        problem.sure_of.append(rule)
        shift, weight = subtract(rule, problem.x), problem.loss_matrix
        slopes = multiply(number(2), terms.jacobian(shift, problem.x))
        spread = add(MatrixTerm("identity", shape=slopes.shape), slopes)
        penalty = MatrixTerm("tr", (multiply(problem.covariance, weight, spread),))
        return add(multiply(transpose(shift), weight, shift), penalty)

    def of_a_function(self, term: resolved.Term) -> Iterator[MatrixRelation]:
        """What is assumed at every argument from 0 on."""
        body, *guards = term.args
        self.values[term.variable] = argument = MatrixTerm("name", text=ARGUMENT)
        has_strict = term.op == "forall" and not {"<", ">", "!="}.isdisjoint(body.text.split())
        for guard in guards:
            if not _is_from_zero(guard, term.variable, is_open=not has_strict):
                raise Stuck("with matrices, what is assumed of a function holds from 0 on")
        if term.op == "forall":
            found = list(self.relations(body))
        elif (function := self.value(body)).op == "apply" and function.args == (argument,):
            slope = MatrixTerm("apply", function.args, text=function.text + "'")
            found = [self.relation(slope, ">=" if term.op == "increasing" else "<=", number(0))]
        else:
            raise Stuck(f"with matrices, `{term.op}` takes only the name of a function")
        for relation in found:
            applied = [part for part in relation.gap.walk() if part.op == "apply"]
            uses = sum(part == argument for part in relation.gap.walk())
            if relation.gap.shape != SCALAR or any(t.args != (argument,) for t in applied):
                raise Stuck("with matrices, a function is bounded by scalars")
            if uses > len(applied):
                # An example takes a function to be constant, and tries one argument.
                self.problem.presumed.append(MatrixRelation(number(1), "<", number(0)))
            yield relation


def check_normal(law: resolved.Term) -> None:
    if law.text != "normal" or law.args[1:]:
        raise Stuck("with matrices, the model is normal")


def _out_of_reach(term: resolved.Term) -> Stuck:
    word = term.text if term.op in ("call", "compare risks") else _SPOKEN.get(term.op, term.op)
    return Stuck(f"with matrices, `{word}` is out of reach")


def _outside_sums(term: MatrixTerm) -> Iterator[MatrixTerm]:
    """The coordinates at a free index."""
    if term.op == "coordinate":
        yield term
    elif term.indices:
        for arg in term.args:
            yield from _outside_sums(arg)


def _is_from_zero(guard: resolved.Term, variable: Name, is_open: bool) -> bool:
    """Whether a range holds the half-line, or all of it but 0 if that `is_open`."""
    if guard.op != "chain" or guard.text not in ("<", "<=", ">", ">="):
        return False
    low, high = guard.args[:: -1 if ">" in guard.text else 1]
    is_zero = low.bare.op == "number" and low.bare.text == "0" and (is_open or "=" in guard.text)
    is_unbounded = low.op == "neg" and low.args[0].op == "oo"
    return high.is_name(variable) and (is_zero or is_unbounded)


def _compared(operator: str, left: MatrixTerm, right: MatrixTerm) -> MatrixTerm:
    below, above = (right, left) if ">" in operator else (left, right)
    if "=" in operator:
        return subtract(number(1), of_scalar("ind", subtract(below, above)))
    return of_scalar("ind", subtract(above, below))


def _truth(relation: MatrixRelation) -> MatrixTerm:
    """1 where it holds, and 0 where it fails."""
    left, operator, right = relation.left, relation.operator, relation.right
    if relation.is_dominance or left is right or ("<" in operator and left.shape != SCALAR):
        raise Stuck("with matrices, `or` joins equations, and inequalities between numbers")
    if "<" in operator:
        return _compared(operator, left, right)
    square = multiply(transpose(relation.gap), relation.gap)
    square = square if square.shape == SCALAR else MatrixTerm("tr", (square,))
    return _compared("<=" if operator == "=" else ">", square, number(0))


def _either(one: MatrixTerm, other: MatrixTerm) -> MatrixTerm:
    return subtract(add(one, other), multiply(one, other))


def _maximum(*values: MatrixTerm) -> MatrixTerm:
    return reduce(lambda a, b: add(b, of_scalar("pos", subtract(a, b))), values)


def _minimum(*values: MatrixTerm) -> MatrixTerm:
    return reduce(lambda a, b: subtract(a, of_scalar("pos", subtract(a, b))), values)


def _sign(value: MatrixTerm) -> MatrixTerm:
    return subtract(of_scalar("ind", value), of_scalar("ind", multiply(number(-1), value)))


_COORDINATEWISE: dict[str, Callable[..., MatrixTerm]] = {
    "abs": lambda z: of_scalar("abs", z),
    "pos": lambda z: of_scalar("pos", z),
    "max": _maximum,
    "min": _minimum,
    "sign": _sign,
    "soft": lambda z, threshold: MatrixTerm("soft", (z, threshold)),
    "hard": lambda z, c: multiply(z, of_scalar("ind", subtract(of_scalar("abs", z), c))),
}


def _constant(term: MatrixTerm) -> Fraction | None:
    """The value of a signed fraction."""
    if term.op == "number":
        return Fraction(term.text)
    if term.op in ("mul", "power"):
        left, right = map(_constant, term.args)
        if left is not None and right is not None:
            return left * right if term.op == "mul" else 1 / left if left and right == -1 else None
    return None
