"""A refutation, written so that a person can check it."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache

from flint import arb
from sympy import Expr, S

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.elementary import is_infinite
from symstein.algebra.extended import Admissible, Dominates, infinite
from symstein.algebra.integrals import Risk
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import (
    RANDOM_VECTORS,
    Generic,
    free,
    has_coordinate,
    has_data,
    inner,
    p,
    real,
    theta_i,
    vectors_in,
)
from symstein.algebra.vectors import Vector
from symstein.enclosures import enclose, precision
from symstein.kernel.examples import Example
from symstein.kernel.refutation import Refutation, instance_of
from symstein.language import Claim, to_text
from symstein.models.decisions import Procedure
from symstein.models.setting import in_force
from symstein.prover.coordinates.rivals import why_inadmissible
from symstein.prover.integrals.convergence import sizes
from symstein.prover.search.combinators import maybe
from symstein.prover.search.logic import ANALYTIC, analytic_nodes
from symstein.refuter.enclosing import with_values
from symstein.refuter.wording import (
    bound_names,
    index_word,
    innermost,
    is_typed_backward,
    sides_of,
    typed_sides,
)
from symstein.results import Witness

DIGITS = 6
MAX_EXACT_LENGTH = 40
_NO_VALUE = "a side has no value"
_FINDINGS = {
    "=": "the two sides differ",
    "!=": "the two sides are equal",
    "<": "the inequality fails",
    "<=": "the inequality fails",
}


def outline(refutation: Refutation) -> Witness:
    """The values alone, which take no work."""
    failure, example = refutation.failure, refutation.example
    values = list(values_of(refutation.claim, example, failure.part))
    if _is_tie(refutation) or failure.part.has(Admissible):
        own = (v for each in failure.part.atoms(Procedure) for v in (each.data, each.parameter))
        bound = {in_force().letter(v.name.removesuffix("[i]")) for v in (theta_i, *own)}
        values = [pair for pair in values if pair[0].removesuffix("_i") not in bound]
    for word, value in zip(
        bound_names(refutation.claim, failure.part), failure.instances, strict=True
    ):
        values.append((word, to_text(value)))
    return Witness(tuple(values), "the claim fails")


def describe(refutation: Refutation) -> Witness:
    claim, failure = refutation.claim, refutation.failure
    failing = instance_of(refutation.example, failure.part, failure.instances)
    sides: tuple[tuple[str, str], ...] = ()
    needed = ""
    if _is_tie(refutation):
        theta = claim.setting.letter("theta")
        is_exact = _has_equal_risks(refutation)
        finding = (
            f"the two risks are equal for every {theta}"
            if is_exact
            else f"no {theta} gives the first rule the smaller risk"
        )
    elif isinstance(failing, Admissible):
        why = why_inadmissible(failure.facts[0])
        finding = (
            f"it is inadmissible [{why}]"
            if isinstance(why, str)
            else f"it is dominated by {to_text(why)}"
        )
    elif failing.has(Admissible):
        finding = "it is admissible"
    elif failure.part in claim.conditions:
        needed = to_text(innermost(failure.part), claim.law)
        finding = f"the formula has no value, as it needs {needed}"
    else:
        finding, sides = _compared(refutation, innermost(failing))
    lacks_a_value = bool(needed) or finding is _NO_VALUE
    if has_data(failing):
        finding += ", there and nearby"
    if refutation.singular:
        finding += f" ({' and '.join(refutation.singular)} is singular, not smooth)"
    return Witness(outline(refutation).values, finding, sides, lacks_a_value, needed)


def _is_tie(refutation: Refutation) -> bool:
    return any(fact.conclusion.has(st.Somewhere) for fact in refutation.failure.facts)


def _has_equal_risks(refutation: Refutation) -> bool:
    theorem = refutation.failure.facts[0]
    while not isinstance(theorem.conclusion, st.Comparison):
        theorem = theorem.premises[0]
    return theorem.conclusion.operator == "="


def _only_averaged(claim: Claim) -> set[str]:
    """The variables of a hierarchy that stand only inside means. Their values say nothing."""
    if not (claim.reader and claim.terms):
        return set()
    return claim.reader.declarations.hierarchy.keys() - {n.word for n in claim.terms.statement.free}


def _not_on_the_page(claim: Claim) -> set[str]:
    """X ~ N(0, 1) has a theta only in the algebra, and the t of increasing(e, t) is bound."""
    if not (claim.reader and claim.terms):
        return set()
    names, theta = claim.reader.declarations, claim.setting.letter("theta")
    statement, words = claim.terms.statement, set[str]()
    if names.observation and theta not in names.spelling.named:
        words.add(theta)
    if statement.op in ("increasing", "decreasing"):
        words |= {statement.variable.word} - {name.word for name in statement.free}
    return words


def values_of(claim: Claim, example: Example, part: Statement) -> Iterator[tuple[str, str]]:
    whole = st.All(claim.statement, *claim.conditions, *claim.hypotheses)
    setting, idle = claim.setting, _only_averaged(claim) | _not_on_the_page(claim)
    for symbol, value in example.scalars.items():
        if (setting.is_scalar and symbol == p) or setting.letter(symbol.name) in idle:
            continue
        if symbol in free(whole) or (symbol.name == "p" and example.vectors):
            if not isinstance(symbol, Generic) or symbol in free(part):
                is_square = symbol.name in setting.squares
                word = to_text(symbol, setting) if is_square else setting.letter(symbol.name)
                yield word, _exactly(value)
    fields = {node.name for node in whole.atoms(fn.Field)}
    potentials = {node.name for node in whole.atoms(fn.Potential)}
    for name, function in example.functions.items():
        body = function(real("s"))
        if name in fields - potentials:
            arguments = setting.letter("x") + ", s" * (function.variable in free(function.body))
            yield f"{name}({arguments})", to_text(Vector(body))
        else:
            yield f"{name}({setting.letter('x') if name in potentials else 's'})", to_text(body)
    for law in example.laws.values():
        yield "model", to_text(law)
    for name, vector in example.vectors.items():
        is_random = name in RANDOM_VECTORS or any(name == v.name for v in setting.variables)
        if (not is_random or name in vectors_in(part)) and setting.letter(name) not in idle:
            yield _vector(example, name, vector)
    if has_coordinate(part) and not (part.has(Admissible, Dominates) or setting.is_scalar):
        yield index_word(claim), str(example.index + 1)


def _vector(example: Example, name: str, entries: Sequence[Expr]) -> tuple[str, str]:
    if name == "u":
        return to_text(inner(name, name)), to_text(example.value(inner(name, name)))
    name = in_force().letter(name)
    if set(entries) == {0} or in_force().is_scalar:
        return name, _exactly(entries[0])
    words = list(map(_exactly, entries))
    while len(words) > 6 and words[-1] == words[-2] == words[-3]:
        words.pop()
    if len(words) < len(entries):
        words[-1:] = ["...", words[-1]]
    return name, f"({', '.join(words)})"


def _compared(
    refutation: Refutation, failing: Statement
) -> tuple[str, tuple[tuple[str, str], ...]]:
    claim, example = refutation.claim, refutation.example
    if not isinstance(failing, st.Comparison | Dominates):
        return f"it is not so that {to_text(failing, claim.law)}", ()
    numbers = [_number(refutation, side) for side in sides_of(failing)]
    words = [number if isinstance(number, str) else _written(number) for number in numbers]
    named = zip(typed_sides(claim, refutation.failure.part), words, strict=True)
    is_indexed = has_coordinate(st.All(*sides_of(failing)))
    suffix = f" in coordinate {index_word(claim)}" if is_indexed else ""
    sides = [(n + suffix, w) for n, w in named if w and n not in w.split(" = ")]
    if is_typed_backward(claim, refutation.failure.part):
        sides.reverse()
    operator = getattr(failing, "operator", "<=")
    if "undefined" in words:
        return _NO_VALUE, tuple(sides)
    left, right = numbers
    if not (isinstance(left, str) or isinstance(right, str)):
        gap = example.context().tidy(left - right)
        if gap == 0:
            return "the two sides are equal", tuple(sides)
        if _is_close(left, right):
            gap = -gap if is_typed_backward(claim, refutation.failure.part) else gap
            if not (difference := _written(gap)):
                return _FINDINGS[operator], tuple(sides)
            sides.append(("their difference", difference))
    if operator == "<=" and all(isinstance(side, Risk) for side in sides_of(failing)):
        which = "second" if is_typed_backward(claim, refutation.failure.part) else "first"
        return f"the {which} risk is the larger", tuple(sides)
    return _FINDINGS[operator], tuple(sides)


def shortfall(refutation: Refutation) -> float:
    """How far apart the refutation puts the two sides; 0 if it gives no number for that."""
    failure = refutation.failure
    failing = innermost(instance_of(refutation.example, failure.part, failure.instances))
    if not isinstance(failing, st.Comparison | Dominates):
        return 0
    numbers = (_number(refutation, side) for side in sides_of(failing))
    left, right = (None if isinstance(number, str) else _ball(number) for number in numbers)
    return 0 if left is None or right is None else float((left - right).abs_lower())


def _is_close(a: Expr, b: Expr) -> bool:
    first, second = _ball(a), _ball(b)
    return (
        first is not None and second is not None and bool(abs(first - second) * 1000 < abs(first))
    )


def _number(refutation: Refutation, side: Expr) -> Expr | str:
    """The value of a side at the example; in words if it is not finite, and empty if not known."""
    if is_infinite(side):
        return to_text(side)
    within, facts = refutation.example.context(), refutation.failure.facts
    settled = (f for f in facts if getattr(f.conclusion, "operator", "=") == "=")
    if not any(fact.conclusion.has(*analytic_nodes(side)) for fact in settled):
        facts = tuple(sizes(within, side))
    known = [fact.conclusion for fact in facts if not fact.conclusion.has(st.Somewhere)]
    if not any(
        isinstance(fact, st.Infinite | st.Not) and side.has(*analytic_nodes(fact)) for fact in known
    ):
        value = refutation.example.at_point(with_values(side, facts))
        if value.has(*ANALYTIC):
            return value if in_digits(value) else ""
        is_defined = within.entails(st.Defined(value)) is not None or in_digits(value)
        return within.tidy(value) if is_defined else "undefined"
    for sign in (1, -1):
        if within.entails(infinite(side, sign), known) is not None:
            return to_text(sign * S.Infinity)
    return "undefined" if within.entails(st.Not(st.Defined(side)), known) is not None else ""


def _exactly(number: Expr) -> str:
    """No one should have to count zeros."""
    text = to_text(number)
    if match := re.fullmatch(r"(-?)(1/)?1(0{6,})", text):
        sign, is_small, zeros = match.groups()
        return f"{sign}10^(-{len(zeros)})" if is_small else f"{sign}10^{len(zeros)}"
    return text


def _written(number: Expr) -> str:
    if number.is_Integer:
        return _exactly(number)
    exact, decimal = _exactly(number), in_digits(number)
    is_short = len(exact) <= MAX_EXACT_LENGTH and not analytic_nodes(number)
    return " = ".join(filter(None, [exact if is_short else "", decimal]))


@lru_cache(maxsize=16)
def _ball(number: Expr) -> arb | None:
    return maybe(enclose, number, bits=4 * DIGITS)


def in_digits(number: Expr) -> str:
    """Its first digits, by ball arithmetic; empty if they are out of reach."""
    ball = _ball(number)
    if ball is None or not (ball.is_exact() or ball.rel_accuracy_bits() > 10):
        return ""
    with precision(64):
        text = str(ball.str(DIGITS, radius=False))
    mantissa, mark, exponent = text.partition("e")
    if number.is_Rational and Fraction(text) == Fraction(number.p, number.q):
        return mantissa.rstrip("0").rstrip(".") + mark + exponent if "." in mantissa else text
    return text if mark else f"{text}..."
