"""A refutation, written so that a person can check it."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from sympy import Expr, S

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.extended import Dominates, infinite
from symstein.algebra.integrals import Risk
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import (
    RANDOM_VECTORS,
    Generic,
    free,
    has_coordinate,
    inner,
    is_pointwise,
    real,
    vectors_in,
)
from symstein.algebra.vectors import Vector
from symstein.balls import enclose, precision
from symstein.derive.search.notebook import maybe
from symstein.derive.search.prover import analytic_nodes
from symstein.derive.values.engine import worked_out
from symstein.derive.values.finiteness import sizes
from symstein.kernel.examples import Example
from symstein.kernel.refutation import Refutation, instance_of
from symstein.language import to_text
from symstein.results import Witness

DIGITS = 6
MAX_EXACT_LENGTH = 40
_LOSSES = {
    "=": "the two sides differ",
    "!=": "the two sides are equal",
    "<": "the inequality fails",
    "<=": "the inequality fails",
}


def describe(refutation: Refutation) -> Witness:
    example, failure = refutation.example, refutation.failure
    failing = instance_of(example, failure.part, failure.instances)
    typed = failure.part
    for value in failure.instances:
        typed = typed.meaning().at(value)
    is_tie = any(fact.conclusion.has(st.Somewhere) for fact in failure.facts)
    values = list(_values(refutation, skip="theta" if is_tie else ""))
    if is_tie:
        finding, sides = "the risk of the first rule is smaller at no theta", ()
    elif failure.part in refutation.claim.conditions:
        needed = to_text(typed, refutation.claim.law)
        finding, sides = f"the formula has no value, as it needs {needed}", ()
    else:
        finding, sides = _compared(refutation, _innermost(typed), _innermost(failing))
    if is_pointwise(failing):
        finding += ", there and nearby"
    if refutation.singular:
        finding += f" ({' and '.join(refutation.singular)} is singular, not smooth)"
    return Witness(tuple(values), finding, sides)


def _innermost(statement: Statement) -> Statement:
    while isinstance(statement, st.Implies):
        statement = statement.args[1]
    return statement


def _values(refutation: Refutation, skip: str) -> Iterator[tuple[str, str]]:
    claim, example = refutation.claim, refutation.example
    whole = st.All(claim.statement, *claim.conditions, *claim.hypotheses)
    for symbol, value in example.scalars.items():
        if symbol in free(whole) or (symbol.name == "p" and example.vectors):
            if not isinstance(symbol, Generic) or symbol in free(refutation.failure.part):
                yield symbol.name, to_text(value)
    fields = {node.name for node in whole.atoms(fn.Field)}
    potentials = {node.name for node in whole.atoms(fn.Potential)}
    for name, function in example.functions.items():
        body = function(real("s"))
        if name in fields - potentials:
            arguments = "x, s" if function.variable in free(function.body) else "x"
            yield f"{name}({arguments})", to_text(Vector(body))
        else:
            yield f"{name}({'x' if name in potentials else 's'})", to_text(body)
    for law in example.laws.values():
        yield "model", to_text(law)
    for name, vector in example.vectors.items():
        if name != skip and (name not in RANDOM_VECTORS or name in vectors_in(whole)):
            yield _vector(example, name, vector)
    for instance in refutation.failure.instances:
        yield "the variable", to_text(instance)
    if has_coordinate(refutation.failure.part):
        yield "i", str(example.index + 1)


def _vector(example: Example, name: str, entries: Sequence[Expr]) -> tuple[str, str]:
    if name == "u":
        return "|u|^2", to_text(example.value(inner(name, name)))
    if set(entries) == {0}:
        return name, "0"
    words = list(map(to_text, entries))
    while len(words) > 6 and words[-1] == words[-2] == words[-3]:
        words.pop()
    if len(words) < len(entries):
        words[-1:] = ["...", words[-1]]
    return name, f"({', '.join(words)})"


def _compared(
    refutation: Refutation, typed: Statement, failing: Statement
) -> tuple[str, tuple[tuple[str, str], ...]]:
    if not isinstance(failing, st.Comparison | Dominates):
        return f"it is not so that {to_text(failing, refutation.claim.law)}", ()
    pick = slice(0, 2) if isinstance(failing, Dominates) else slice(1, 3)
    numbers = [_number(refutation.example, side) for side in failing.args[pick]]
    names = [to_text(side, refutation.claim.law) for side in typed.args[pick]]
    words = [n if isinstance(n, str) else _written(n) for n in numbers]
    sides = [(name, word) for name, word in zip(names, words, strict=True) if word]
    sides = [(name, word) for name, word in sides if name != word.partition(" = ")[0]]
    if "undefined" in words:
        return "a side has no value", tuple(sides)
    if not any(isinstance(number, str) for number in numbers):
        gap = refutation.example.context().tidy(numbers[0] - numbers[1])
        if gap == 0:
            return "the two sides are equal", tuple(sides)
        if len({word.rpartition(" = ")[2] for word in words}) == 1 or _is_close(*numbers):
            sides.append(("their difference", _written(gap)))
    if all(isinstance(side, Risk) for side in typed.args[pick]):
        if getattr(failing, "operator", "<=") == "<=":
            return "the first risk is the larger", tuple(sides)
    return _LOSSES[failing.operator], tuple(sides)


def _is_close(a: Expr, b: Expr) -> bool:
    first, second = (_decimal(number, DIGITS - 2) for number in (a, b))
    return first == second


def _number(example: Example, side: Expr) -> Expr | str:
    """The value of a side at the example; in words if it is not finite, and empty if not known."""
    if side.is_infinite:
        return to_text(side)
    within = example.context()
    if worked := maybe(worked_out, within, side):
        value = example.at_point(worked[0])
        if within.entails(st.Defined(value)) is not None or _decimal(value, 2):
            return within.tidy(value)
        return "undefined" if not analytic_nodes(value) else ""
    facts = [fact.conclusion for fact in sizes(within, side)]
    for sign in (1, -1):
        if within.entails(infinite(side, sign), facts) is not None:
            return to_text(sign * S.Infinity)
    return "undefined" if within.entails(st.Not(st.Defined(side)), facts) is not None else ""


def _written(number: Expr) -> str:
    if number.is_Integer:
        return to_text(number)
    exact, decimal = to_text(number), _decimal(number, DIGITS)
    is_short = len(exact) <= MAX_EXACT_LENGTH and not analytic_nodes(number)
    return " = ".join(filter(None, [exact if is_short else "", decimal]))


def _decimal(number: Expr, digits: int) -> str:
    ball = maybe(enclose, number, bits=4 * DIGITS)
    if ball is None or not (ball.is_exact() or ball.rel_accuracy_bits() > 10):
        return ""
    with precision(64):
        text = str(ball.str(digits, radius=False))
    mantissa, mark, exponent = text.partition("e")
    if number.is_Rational and Fraction(text) == Fraction(number.p, number.q):
        return mantissa.rstrip("0").rstrip(".") + mark + exponent if "." in mantissa else text
    return text if mark else f"{text}..."
