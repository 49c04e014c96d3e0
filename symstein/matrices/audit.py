"""The facts and the rewriting rules that a proof used, evaluated at an example with NumPy.

This is what `certify` asks of a theorem: that the facts which z3 was handed can hold together
where the assumptions do. It can only withhold a proof.
"""

from contextlib import suppress
from functools import reduce
from typing import Any

import numpy as np
from sympy import Add, Expr, Symbol, exp

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.budget import OutOfTime, time_limit
from symstein.matrices.algebra import Matrix, spelt
from symstein.matrices.examples import Examples, Values
from symstein.matrices.functions import shown
from symstein.matrices.proof import MatrixProof
from symstein.matrices.symbolic import Symbolic
from symstein.matrices.witnesses import Search
from symstein.matrices.words import Combination, Letter, Word

TOLERANCE, EXAMPLE_SECONDS = 1e-7, 0.1
_OF_SCALARS: dict[type, Any] = {
    fn.Pos: lambda z: np.maximum(z, 0),
    fn.Abs: np.abs,
    fn.Log: np.log,
    exp: np.exp,
}


def false_fact(proof: MatrixProof, search: Search) -> str:
    """One that clearly fails, if any does. A case has its own example, where one is found."""
    symbolic, values = proof.symbolic, search.last
    if symbolic.problem.hypotheses != search.problem.hypotheses:
        values = {}
        with suppress(OutOfTime), time_limit(EXAMPLE_SECONDS):
            values = next(iter(Examples(symbolic.problem)))
    if not values:
        return ""
    numbers, knowledge = _Numbers(symbolic, values), symbolic.knowledge
    facts = dict.fromkeys(fact for each in knowledge.inferences for fact in each.facts)
    with np.errstate(all="ignore"):
        for word, image in symbolic.algebra.rules.items():
            with suppress(_Unknown, np.linalg.LinAlgError):
                value = numbers.word(word)
                if _exceeds(np.abs(value - numbers.matrix(image, value.shape)), value):
                    return f"an equation for {spelt(word)}"
        for fact in (fact for fact in facts if fact not in knowledge.supposed):
            with suppress(_Unknown, np.linalg.LinAlgError):
                if isinstance(fact, st.Relation) and numbers.fails(fact):
                    return shown(fact)
    return ""


class _Unknown(Exception):
    """The example gives this no value."""


def _exceeds(excess: Any, scale: Any) -> bool:
    return bool(np.any(excess > TOLERANCE * (1 + np.max(np.abs(scale)))))


class _Numbers:
    def __init__(self, symbolic: Symbolic, values: Values) -> None:
        self.symbolic, self.algebra = symbolic, symbolic.algebra
        constants = ((word, value) for word, value in values.items() if not value.free_symbols)
        self.values = {word: np.array(value, dtype=float) for word, value in constants}
        self._random, self._known = np.random.default_rng(0), dict[Any, Any]()
        eigenvectors = symbolic.knowledge.eigenvectors.values()
        self._special = {word[0] for vector, _ in eigenvectors for word in vector.terms}

    def fails(self, fact: st.Relation) -> bool:
        terms = [self.scalar(term) for term in Add.make_args(fact.lhs - fact.rhs)]
        excess, scale = sum(terms), sum(map(np.abs, terms))
        if fact.operator == "!=":
            return False
        return _exceeds(np.abs(excess) if fact.operator == "=" else excess, scale)

    def _size(self, name: str) -> int:
        return int(self._named(name)) if name else 1

    def _named(self, name: str) -> Any:
        if name not in self.values:
            raise _Unknown
        return self.values[name]

    def scalar(self, value: Expr) -> Any:
        """A formula in the i-th coordinates is the array of them all."""
        if value not in self._known:
            self._known[value] = self._scalar(value)
        return self._known[value]

    def _scalar(self, value: Expr) -> Any:
        if value.is_Rational:
            return np.float64(value)
        if value.is_Symbol:
            return self._atom(value)
        if isinstance(value, fn.Applied):
            return self._named(value.name) * (value.args[1] == 0)
        args = [self.scalar(arg) for arg in value.args]
        if value.is_Add or value.is_Mul or value.is_Pow:
            return reduce(
                np.add if value.is_Add else np.multiply if value.is_Mul else np.power, args
            )
        if isinstance(value, fn.Ind) and np.min(np.abs(args[0])) > TOLERANCE:
            return 1.0 * (args[0] > 0)
        if type(value) not in _OF_SCALARS:
            raise _Unknown
        return _OF_SCALARS[type(value)](args[0])

    def _atom(self, symbol: Symbol) -> Any:
        atom = self.algebra.atoms.get(symbol)
        if atom is None:
            return self._named(symbol.name)
        if atom.kind in ("form", "trace"):
            return np.trace(self.word(atom.word))
        if atom.kind == "coordinate":
            return self.word(atom.word)[:, 0]
        if atom.matrix is None:
            raise _Unknown
        matrix = self._of(atom.matrix)
        if atom.kind == "rank":
            return np.float64(np.linalg.matrix_rank(matrix, TOLERANCE))
        if atom.kind == "det":
            return np.linalg.det(matrix) * (np.linalg.matrix_rank(matrix) == len(matrix))
        return (np.max if atom.kind == "eigmax" else np.min)(np.linalg.eigvals(matrix).real)

    def _of(self, matrix: Matrix) -> Any:
        return self.matrix(matrix.terms, tuple(map(self._size, matrix.shape)))

    def matrix(self, terms: Combination, shape: tuple[int, ...]) -> Any:
        parts = (
            self.scalar(c) * (self.word(w) if w else np.eye(shape[0])) for w, c in terms.items()
        )
        return sum(parts, np.zeros(shape))

    def word(self, word: Word) -> Any:
        for letter in word:
            if letter not in self._known:
                self._known[letter] = self._letter(letter)
        return reduce(np.matmul, (self._known[letter] for letter in word))

    def _letter(self, letter: Letter) -> Any:
        functions, rows = self.symbolic.functions, self._size(letter.shape[0])
        if letter.transpose.place < letter.place:
            return self.word((letter.transpose,)).T
        if letter in functions.inverted:
            return np.linalg.inv(self._of(functions.inverted[letter]))
        if letter in functions.rooted:
            values, axes = np.linalg.eigh(self._of(functions.rooted[letter]))
            return axes * np.sqrt(values * (values > TOLERANCE**2)) @ axes.T
        if letter.entry == 1 or (letter.entry is not None and not letter.is_base):
            entries = self.scalar(letter.entry) * np.ones(rows)
            return np.diag(entries) if letter.is_diagonal else entries[:, None]
        is_arbitrary = letter.name.startswith("_") and letter not in self._special
        if is_arbitrary or letter.name == self.symbolic.problem.observation:
            return self._random.normal(size=(rows, 1))
        return self._named(letter.name)
