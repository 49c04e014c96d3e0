"""From terms to the dimension-free algebra. What is given a value is first shown to have one."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from sympy import Add, Dummy, Expr, Mul, Rational, S, Symbol, exp

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.elementary import absolute, exponential, real_power
from symstein.algebra.integrals import ChiSquared, Integral
from symstein.algebra.linear import split
from symstein.algebra.signs import is_positive
from symstein.algebra.symbols import INTEGER, POSITIVE, REAL, free
from symstein.errors import Stuck
from symstein.matrices import terms
from symstein.matrices.algebra import Atom, Matrix, text
from symstein.matrices.calculus import Calculus
from symstein.matrices.concrete import MAX_EXPONENT
from symstein.matrices.functions import Functions
from symstein.matrices.means import Means
from symstein.matrices.normal_means import over_chi_squared
from symstein.matrices.order import ARGUMENT, MAX_TYPED, Knowledge
from symstein.matrices.terms import ESTIMATE, ONES, SCALAR, MatrixClaim, MatrixRelation, MatrixTerm
from symstein.matrices.theorems import Cited
from symstein.matrices.words import Letter, flat

_SORTS = {"positive": POSITIVE, "random": POSITIVE, "integer": INTEGER}
_TOTAL: dict[str, Any] = {"pos": fn.Pos, "abs": absolute, "ind": fn.Ind, "exp": exponential}
_TOTAL |= {"Phi": fn.Phi, "phi": fn.phi}
_CHI_SQUARED = Dummy("chi2", **POSITIVE)


class _NoClosedForm(Stuck):
    """The mean of a vector or a matrix is finite, but has no closed form."""


def _grows_as_a_polynomial(value: Expr, variable: Symbol) -> bool:
    if value.is_Symbol or variable not in free(value):
        return True
    is_power = value.is_Pow and value.exp.is_Integer and value.exp > 0
    is_plain = value.is_Add or value.is_Mul or is_power or isinstance(value, fn.KINKS)
    return is_plain and all(_grows_as_a_polynomial(arg, variable) for arg in value.args)


def _outside_means(term: MatrixTerm) -> Iterator[MatrixTerm]:
    yield term
    for arg in term.args if term.op not in ("E", "jacobian") else ():
        yield from _outside_means(arg)


class Symbolic:
    def __init__(self, problem: MatrixClaim) -> None:
        self.problem, self.knowledge = problem, Knowledge(problem.dimension)
        self.algebra = algebra = self.knowledge.algebra
        self.functions = Functions(self.knowledge, frozenset([problem.observation]))
        self.fields: dict[Letter, Letter] = {}
        self.calculus = Calculus(algebra, problem.observation, self.fields)
        # The body of each mean that has no closed form. It has been shown to be finite.
        self.bodies: dict[Symbol, Expr] = {}
        # A chi-squared variable under a kink stays in the bodies, and x is averaged given it.
        kinks = (term for term in problem.terms() if term.op in ("pos", "abs", "ind"))
        self.kept = {word for term in kinks for word in term.names if word in problem.chi_squared}
        self._forms = {term for relation in problem.claim for term in _outside_means(relation.gap)}
        self._letters: list[Letter] = []
        self._orders: list[tuple[Matrix, Matrix, bool]] = []
        self._values: dict[str, Any] = {terms.ARGUMENT: ARGUMENT}
        self._values |= {word: self._declared(word) for word in problem.kinds}
        self._values[ESTIMATE] = algebra.base_vector(ESTIMATE, problem.dimension)
        self.knowledge.injective.update(*self._values[problem.observation].terms)
        self._known: dict[tuple[MatrixTerm, int], Any] = {}
        self._assume()
        self.assumed = set(self.knowledge.scalars)
        law = map(self.value, (problem.x, problem.centre, problem.covariance))
        self.means = Means(self.functions, self.calculus, *law)
        self.means.convergence.is_regular = problem.is_regular

    def _declared(self, word: str) -> Any:
        problem, algebra, knowledge = self.problem, self.algebra, self.knowledge
        kind, shape, p = problem.kinds[word], problem.shapes.get(word, SCALAR), problem.dimension
        x = frozenset([problem.observation])
        if kind == "potential":
            name = f"{word}({problem.observation})"
            slope = Letter(f"grad({name})", algebra.ones.shape, vectors=x).paired()
            self.fields[slope] = Letter(f"hessian({name})", (p, p), vectors=x).paired(True)
            return algebra.symbol(word, name, Atom(kind, (slope,), x))
        if kind == "field":
            field = Letter(f"{word}({problem.observation})", algebra.ones.shape, vectors=x).paired()
            self.fields[field] = Letter(f"jacobian({field.name})", (p, p), vectors=x).paired()
            return algebra.word(field)
        if shape == SCALAR:
            if kind == "random":
                return algebra.symbol(
                    word, word, Atom(kind, vectors=frozenset([f"#{word}"])), POSITIVE
                )
            return algebra.size(word) if kind == "size" else Symbol(word, **_SORTS.get(kind, REAL))
        if not shape[1]:
            return algebra.base_vector(word, shape[0])
        letter = Letter(word, shape).paired(problem.is_symmetric(word))
        if kind == "projection":
            algebra.projections.add(letter)
            algebra.rules.add({(letter, letter): S.One, (letter,): S.NegativeOne})
            knowledge.learn_projection(algebra.word(letter))
        elif kind == "orthogonal":
            knowledge.learn_orthogonal(letter)
        else:
            self._letters.append(letter)
        return algebra.word(letter)

    def _assume(self) -> None:
        """An assumption that is out of reach is left out, which only makes the proof harder."""

        def turn(relation: MatrixRelation) -> tuple[bool, bool, bool]:
            operations = {term.op for term in relation.gap.walk()}
            is_late = not operations.isdisjoint(set(terms.OF_MATRICES) - {"rank"})
            is_of_numbers = all(term.shape == SCALAR for term in relation.gap.walk())
            return is_late, not is_of_numbers, relation.gap.shape == SCALAR

        self.functions.is_granted = True
        ranked = any(term.op == "rank" for term in self.problem.terms())
        for relation in sorted(self.problem.hypotheses, key=turn):
            with suppress(Stuck):
                self._learn(relation)
                if ranked and relation.gap.shape == SCALAR:
                    self.functions.note_full_ranks(self._letters)
        self.functions.is_granted = False
        if any(h.operator == "=" and h.gap.is_matrix for h in self.problem.hypotheses):
            self.functions.note_squares(self._letters)
        self._known.clear()

    def _learn(self, relation: MatrixRelation) -> None:
        knowledge, operator = self.knowledge, relation.operator
        left, right = self.value(relation.left), self.value(relation.right)
        if terms.ARGUMENT in relation.gap.names:
            knowledge.of_functions.append(st.relation(left, operator, right))
        elif not isinstance(left, Matrix):
            knowledge.learn(st.relation(left, operator, right))
            knowledge.assumed |= free(left) | free(right)
            if operator == "=":
                self._note_a_length(*sorted((left, right), key=lambda side: bool(side.is_Rational)))
        elif operator == "!=":
            gap = right - left
            knowledge.learn(st.gt(square := (gap.T @ gap).trace, S.Zero))
            knowledge.assumed |= free(square) if relation.left.is_matrix else set()
            if relation.left.is_vector and relation.left.op == "name" and not right.terms:
                knowledge.injective.update(*left.terms)
        elif relation.left.is_matrix and operator != "=":
            for side in (left, right):
                self.algebra.rules.add((side - side.T).terms)
            knowledge.learn_positive(right - left, operator == "<")
            if len((right - left).terms) > 1:
                knowledge.learn(st.relation(S.Zero, operator, flat((right - left).trace)))
            self._orders += [(left, right, operator == "<")] * bool(left.terms)
            for low, high, is_strict in self._orders:
                if knowledge.is_positive(low):
                    knowledge.learn_positive(high, is_strict or knowledge.is_positive(low, True))
        else:
            if relation.left.is_vector:
                sides = map(self.algebra.coordinate, (left, right))
                low, high = sides
                knowledge.learn(st.relation(low, operator, high))
                if low != 0 and high != 0:
                    gap = high - low, left.shape[0]
                    knowledge.learn_positive(self.algebra.diag(*gap), operator == "<")
                    knowledge.learn(st.relation(S.Zero, operator, self.algebra.total(*gap)))
            if operator == "=":
                self.algebra.rules.add((right - left).terms)

    def _note_a_length(self, side: Expr, number: Expr) -> None:
        """A given length of a vector becomes a rewriting rule, so that v*v' may be a projection."""
        base, n = side.as_base_exp()
        atom, problem = self.algebra.atoms.get(base), self.problem
        if atom and atom.kind == "form" and n in (1, S.Half) and number.is_Rational and number > 0:
            row, *_, column = atom.word
            # The calculus in the mean, and the example of an axis, need their lengths as they are.
            is_free = atom.vectors.isdisjoint({*problem.centre.names, *problem.axes})
            if is_free and atom.word == (column.transpose, column) and row.is_base:
                self.algebra.rules.add({atom.word: S.One, (): -(number ** (1 / n))})
                self.knowledge.injective.add(column)

    def require_what_was_read(self) -> None:
        """What `sure` and `minimax` take for granted."""
        problem = self.problem
        if not problem.needs_quadratic_loss:
            return
        self._require_quadratic_loss()
        for rule in problem.sure_of:
            if not self.means.centre.vectors.isdisjoint(self.value(rule).vectors):
                raise Stuck("`sure` needs a rule in the observation alone")
            self.means.convergence.require_smooth(self.value(rule))
        self.knowledge.cited.add(Cited.STEIN if problem.sure_of else Cited.MINIMAX)

    def _require_quadratic_loss(self) -> None:
        problem = self.problem
        weight, error = self.value(problem.loss_matrix), self._values[ESTIMATE] - self.means.centre
        excess = flat(self.value(problem.loss) - error.dot(weight @ error))
        random = {ESTIMATE, problem.observation, *(f"#{word}" for word in problem.chi_squared)}
        is_fixed = weight.vectors.isdisjoint(random | self.means.centre.vectors)
        if not (is_fixed and self.knowledge.plainly(st.eq(excess, S.Zero))):
            raise Stuck("`sure` and `minimax` need a loss (d - theta)'*Q*(d - theta) with Q fixed")
        if not self.knowledge.is_positive(weight):
            raise Stuck("could not show that the loss is never negative")

    def value(self, term: MatrixTerm) -> Any:
        key = term, self.algebra.rules.version
        if key not in self._known:
            self._known[key] = self._value(term)
        return self._known[key]

    def _value(self, term: MatrixTerm) -> Any:
        try:
            args = [self.value(arg) for arg in term.args]
        except _NoClosedForm as obstacle:
            if term.op == "E":
                raise Stuck(str(obstacle)) from None
            if term.shape != SCALAR:
                raise
            return self._mean(self._inside_its_means(term))
        return self._applied(term, args)

    def _inside_its_means(self, term: MatrixTerm) -> Any:
        """The body of a term that is linear in some means of vectors or matrices."""
        if term.op == "E":
            return self.value(term.args[0])
        args, means = [], 0
        for arg in term.args:
            try:
                args.append(self.value(arg))
            except _NoClosedForm:
                args.append(self._inside_its_means(arg))
                means += 1
            else:
                if self.problem.observation in arg.names_outside_means():
                    raise Stuck("the mean of this vector or matrix has no closed form")
        if term.op != "add" and (means > 1 or term.op not in ("mul", "transpose", "tr")):
            raise Stuck("the mean of this vector or matrix has no closed form")
        return self._applied(term, args)

    def _applied(self, term: MatrixTerm, args: list[Any]) -> Any:
        algebra, functions = self.algebra, self.functions
        match term.op, args:
            case "number", _:
                return Rational(term.text)
            case "pi", _:
                return S.Pi
            case "name" | "apply", _ if self._vanishes(term, *args):
                return S.Zero
            case "name", _ if term.text == ONES:
                return algebra.word(algebra.ones_of(term.shape[0]))
            case "name" | "field" | "potential", _:
                value = self._values[term.text]
                return value.normal if isinstance(value, Matrix) else value
            case "apply", [argument]:
                name = term.text.rstrip("'")
                return fn.Applied(name, len(term.text) - len(name), flat(argument))
            case "zero", _:
                return algebra.zero(term.shape)
            case "identity", _:
                return algebra.identity(term.shape[0])
            case "add", [left, right]:
                return left + right
            case "mul", [Matrix() as left, Matrix() as right]:
                product = left @ right
                is_square = term.args[0] == terms.transpose(term.args[1]) and len(right.terms) > 1
                if is_square and term.is_matrix and not product.vectors:
                    self.knowledge.learn_positive(product)
                if term.shape != SCALAR:
                    return product
                if term in self._forms and len(right.terms) <= MAX_TYPED:
                    self.knowledge.typed.setdefault(right.key, right)
                return product.scalar
            case ("mul", [Matrix() as matrix, scalar]) | ("mul", [scalar, Matrix() as matrix]):
                if algebra.has_coordinate(scalar):
                    raise Stuck("a single coordinate times a vector has no dimension-free form")
                return matrix.times(scalar)
            case "mul", [left, right]:
                return left * right
            case "transpose", [matrix]:
                return matrix.T
            case "coordinate", [vector]:
                return algebra.coordinate(vector)
            case "vec", [entry]:
                return algebra.vec(entry, term.shape[0])
            case "diag", [vector]:
                return algebra.diag(algebra.coordinate(vector), term.shape[0])
            case "tr", [matrix]:
                return matrix.trace
            case "jacobian", [value]:
                calculus = Calculus(algebra, term.text, self.fields)
                is_vector = isinstance(value, Matrix)
                slopes = calculus.jacobian(value) if is_vector else calculus.gradient(value).T
                self._require_no_new_pole(slopes)
                return slopes
            case "inverse", [matrix]:
                if factors := self._square_factors(term.args[0]):
                    with suppress(Stuck):
                        return functions.inverse(factors[1]) @ functions.inverse(factors[0])
                return functions.ordered_inverse(matrix)
            case "root", [matrix]:
                root, parts = functions.root(matrix), term.args[0].args
                if term.args[0].op == "mul" and parts[0] == terms.transpose(parts[1]):
                    functions.note_polar_form(self.value(parts[1]), root)
                return root
            case "rank", [matrix]:
                return functions.rank(matrix)
            case "det", [matrix]:
                whole = functions.determinant(matrix)
                if factors := self._square_factors(term.args[0]):
                    self.knowledge.learn(
                        st.eq(whole, Mul(*map(functions.determinant, factors))), Cited.DETERMINANTS
                    )
                return whole
            case "eigmax" | "eigmin", [matrix]:
                return functions.eigenvalue(matrix, term.op == "eigmax")
            case "chi2", [degrees, noncentrality]:
                functions.require(st.gt(flat(degrees), S.Zero))
                functions.require(st.ge(flat(noncentrality), S.Zero))
                return _CHI_SQUARED
            case "over chi2", [body, _]:
                law = ChiSquared(*(flat(self.value(arg)) for arg in term.args[1].args))
                mean = Integral(body, _CHI_SQUARED, law)
                if functions.is_granted or not self.knowledge.proves(st.Defined(mean)):
                    raise Stuck("could not show that a mean over chi2 is finite")
                return mean
            case "admissible", [rule]:
                return self._admissibility(rule)
            case "E", [Matrix() as body]:
                return self._mean_of_matrix(body)
            case "E", [body, *rule]:
                return self._mean(body, *rule)
        return self._of_scalars(term.op, *args)

    def _square_factors(self, term: MatrixTerm) -> list[Matrix]:
        """Those of a typed product, unless its value is one word, which shows them itself."""
        if term.op != "mul" or any(arg.shape != term.shape for arg in term.args):
            return []
        words = list(self.value(term).terms)
        is_plain = len(words) == 1 and all(letter.shape == term.shape for letter in words[0])
        return [] if is_plain else list(map(self.value, term.args))

    def _vanishes(self, term: MatrixTerm, *arguments: Expr) -> bool:
        """A function that is 0 on a half-line has no slope there either."""
        word, knowledge = term.text.rstrip("'"), self.knowledge
        if word != self.problem.vanishing or self.functions.is_granted:
            return False
        if not arguments:
            return knowledge.holds(st.eq(self._values[word], S.Zero))
        is_zero = knowledge.plainly(st.eq(fn.Applied(word, 0, ARGUMENT), 0), [st.ge(ARGUMENT, 0)])
        return is_zero and knowledge.holds(st.ge(flat(arguments[0]), S.Zero))

    def _of_scalars(self, function: str, z: Expr, other: Expr = S.One) -> Expr:
        if function == "power" and other.is_Rational and abs(other) > MAX_EXPONENT:
            raise Stuck("a power is too large to write out")
        if function == "power" and other.is_Integer and other >= 0:
            return z**other
        z = flat(z) if z.is_Add or function != "power" else z
        if function == "soft":
            self.functions.require(st.ge(other, S.Zero))
            return fn.Pos(z - other) - fn.Pos(-z - other)
        if (
            function == "power"
            and other == -1
            and not self.functions.is_granted
            and len(kinks := z.atoms(fn.Pos)) == 1
        ):
            # 1/max(a, b) is min(1/a, 1/b), in which each divisor is plain.
            low = flat(z - (kink := kinks.pop()))
            if not low.has(fn.Pos):
                with suppress(Stuck):
                    ends = low, flat(low + kink.args[0])
                    a, b = (self._of_scalars("power", end, other) for end in ends)
                    if all(self.knowledge.holds(st.gt(end, S.Zero)) for end in ends):
                        a, b = sorted((a, b), key=self.calculus.moves)
                        return a - fn.Pos(flat(a - b))
        if function not in ("power", "log"):
            return _TOTAL[function](z)
        for factor in (f.as_base_exp()[0] for f in z.as_ordered_factors()):
            if self.calculus.moves(factor):
                self._note_divisor(factor, function == "log" or (other.is_Rational and other < 0))
        if function == "power" and other.is_Integer:
            self.functions.require(st.ne(z, S.Zero))
            return z**other
        is_root = function == "power" and other.is_Rational and other > 0
        if not (self.functions.is_granted and function == "power" and not other.is_Rational):
            self.functions.require((st.ge if is_root else st.gt)(z, S.Zero))
        return self.functions.logarithm(z) if function == "log" else real_power(z, other)

    def _note_divisor(self, factor: Expr, must_be_positive: bool) -> None:
        if self.functions.is_granted:
            return
        try:
            quadratic = self.means.convergence.quadratic(factor)
        except Stuck:
            return
        if must_be_positive and quadratic.floor == 0 and quadratic.projection is not None:
            self.means.convergence.require_rank(quadratic, S.Zero, f"{text(factor)} != 0")

    def as_one_mean(self, value: Expr) -> Expr | None:
        """The body, if the value is a fixed combination of means."""
        parts = split(value, lambda e: not free(e).isdisjoint(self.bodies))
        is_linear = all(part == 1 or part in self.bodies for part in parts)
        is_fixed = not any(map(self.calculus.moves, parts.values()))
        if is_linear and is_fixed and not self.algebra.has_coordinate(value):
            return Add(*(c * self.bodies.get(part, part) for part, c in parts.items()))
        return None

    def _require_no_new_pole(self, slopes: Matrix) -> None:
        """The derivative of a root has one, where what is under the root is 0."""
        entries = (e.entry for word in slopes.terms for e in word if e.entry is not None)
        for value in (*slopes.terms.values(), *entries):
            for node in self.algebra.nodes(value):
                if node.is_Pow and not node.exp.is_Integer and not is_positive(node.exp):
                    self.functions.require(st.gt(node.base, S.Zero))

    def _mean_of_matrix(self, body: Matrix) -> Matrix:
        """Through its forms with vectors of which nothing is known."""
        if not body.shape[0]:
            return self._mean_of_matrix(body.T).T
        rows, columns = body.shape
        left = self.knowledge.probe(rows, "row")
        right = self.knowledge.probe(columns, "column") if columns else None
        mean = self._mean(left.dot(body @ right if right else body))
        if free(mean) & self.bodies.keys():
            raise _NoClosedForm("the mean of this vector or matrix has no closed form")
        image = Calculus(self.algebra, min(left.vectors), {}).gradient(mean, rows)
        return (
            Calculus(self.algebra, min(right.vectors), {}).jacobian(image, columns)
            if right
            else image
        )

    def _mean(self, body: Expr, rule: Matrix | None = None) -> Expr:
        problem, means, algebra = self.problem, self.means, self.algebra
        if algebra.has_coordinate(body):
            return self._mean_of_coordinate(body)
        for word, law in problem.chi_squared.items():
            symbol = self._values[word]
            if any(f"#{word}" in algebra.vectors_in(s) for s in free(body) - {symbol}):
                raise Stuck(f"with matrices, a mean is of a polynomial in {word}")
            if symbol in free(body) and word in self.kept:
                if not _grows_as_a_polynomial(body, symbol):
                    raise Stuck(f"could not show that a mean over {word} is finite")
            elif symbol in free(body):
                powers = over_chi_squared(body, symbol, *map(self.value, law))
                return Add(*(moment * self._mean(part) for moment, part in powers))
        if any(self._values[word] in free(body) for word in self.kept):
            means.convergence.require_finite(body)
            return self._open_mean(body)
        if self.calculus.degree(body) is not None:
            return means.of_polynomial(body)
        if problem.is_regular and body.is_Pow and body.exp == 2:
            with suppress(Stuck):
                body = means.of_a_square(body.base)
        if (closed := self._mean_of_exponentials(body)) is not None:
            return closed
        try:
            means.convergence.require_finite(body)
        except Stuck:
            if rule is None:
                raise
            self._require_quadratic_loss()
            means.convergence.require_finite(
                self.knowledge.probe(problem.dimension, "a").dot(rule), power=2
            )
        return self._open_mean(body)

    def _open_mean(self, body: Expr) -> Symbol:
        algebra, means = self.algebra, self.means
        vectors = algebra.vectors_in(body) - {self.problem.observation} | means.centre.vectors
        atom = Atom("mean", vectors=vectors | means.covariance.vectors)
        symbol = algebra.symbol(("mean", body), f"E[{text(body)}]", atom)
        self.bodies[symbol] = body
        return symbol

    def _mean_of_exponentials(self, body: Expr) -> Expr | None:
        exponents = []
        for part, polynomial in self.calculus.by_singular_part(body).items():
            factors = Mul.make_args(part) if part != 1 else ()
            exponent = flat(Add(*(factor.args[0] for factor in factors if isinstance(factor, exp))))
            is_plain = all(isinstance(factor, exp) for factor in factors)
            if not is_plain or self.calculus.degree(exponent) not in (0, 1, 2):
                return None
            exponents.append((polynomial, exponent))
        with suppress(Stuck):
            return Add(*(self.means.of_exponential(*pair) for pair in exponents))
        return None

    def _admissibility(self, rule: Matrix) -> Expr:
        """By Cohen's theorem."""
        self._require_quadratic_loss()
        knowledge, means, matrix = self.knowledge, self.means, self.calculus.jacobian(rule).normal
        shapes = means.covariance, self.value(self.problem.loss_matrix)
        is_definite = all(knowledge.is_positive(m, True) for m in shapes)
        is_definite &= shapes[0].vectors.isdisjoint(means.centre.vectors)
        is_fixed = matrix.vectors.isdisjoint({self.problem.observation, *means.centre.vectors})
        is_free = not (self.problem.restricts_the_mean() or self.problem.chi_squared)
        if not (is_definite and is_fixed and is_free and rule.equals(matrix @ means.x)):
            raise Stuck("with matrices, admissibility is decided for C*x, under squared error")
        rest = matrix.identity - matrix
        knowledge.cited.add(Cited.COHEN)
        excess = self.functions.rank(rest) + 2 - rest.identity.trace
        if set(shapes[0].normal.terms) != {()}:
            matrix, rest = matrix @ shapes[0], rest @ shapes[0]
        skew = matrix - matrix.T
        failures = st.gt(flat((skew.T @ skew).trace), S.Zero), st.lt(excess, S.Zero)
        if any(map(knowledge.holds, failures)):
            return S.Zero
        if not (knowledge.is_positive(matrix, effort=2) and knowledge.is_positive(rest, effort=2)):
            raise Stuck("could not show that the rule's matrix lies between 0 and I")
        self.functions.require(st.ge(excess, S.Zero))
        return S.One

    def _mean_of_coordinate(self, body: Expr) -> Expr:
        """The mean of a polynomial in the i-th coordinates, which is one in that of the data."""
        algebra, entry = self.algebra, self.means.covariance.entry
        own = algebra.coordinate(self.means.x)
        if entry is None or any(self.calculus.moves(s) for s in free(body) - {own}):
            raise Stuck("the mean of this coordinate is out of reach")
        moments, centre, total = [S.Zero, S.One], algebra.coordinate(self.means.centre), S.Zero
        for part, c in split(body, lambda e: own in free(e)).items():
            if (n := self.calculus.degree(part)) is None or self.problem.chi_squared:
                raise Stuck("the mean of this coordinate is out of reach")
            while len(moments) < n + 2:
                moments.append(centre * moments[-1] + (len(moments) - 2) * entry * moments[-2])
            total += c * moments[n + 1]
        self.knowledge.cited.add(Cited.MOMENTS)
        return total
