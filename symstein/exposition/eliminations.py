"""The means that were taken as a claim was read, in sentences: a law, and the mean under it."""

from collections.abc import Iterable, Iterator

from sympy import Add, Expr, Symbol, expand_mul, factor

from symstein.algebra.calculus import derivative
from symstein.algebra.integrals import LIMITING
from symstein.algebra.linear import split
from symstein.algebra.named_facts import Fact
from symstein.algebra.symbols import Coordinate, free, has_coordinate, vectors_in
from symstein.algebra.vectors import Vector
from symstein.language import to_latex, to_text
from symstein.models import families
from symstein.models.averages import depends, is_polynomial
from symstein.models.hierarchy import Elimination
from symstein.models.posteriors import UnnamedPosterior
from symstein.results import Step

MAX_SENTENCES, MAX_LENGTH, MAX_BODY = 12, 200, 30
# A formula, as text and in LaTeX.
Written = tuple[str, str]


def sentences(eliminations: Iterable[Elimination]) -> tuple[Step, ...]:
    eliminations, names = tuple(eliminations), dict[Expr, Written]()
    taken = {s.name for e in eliminations for s in (*free(e.body), *free(e.value), e.variable)}
    letters = (letter for letter in "LMWHJKTUVYZ" if letter not in taken)
    steps = dict.fromkeys(s for each in eliminations for s in _sentences(each, names, letters))
    return tuple(step for step in steps if len(step.text) <= MAX_LENGTH)[:MAX_SENTENCES]


def _sentences(
    step: Elimination, names: dict[Expr, Written], letters: Iterator[str]
) -> Iterator[Step]:
    """A long formula in a mean gets a letter, which is kept in `names`."""
    given = _joined(", ", *(_variable(v) for v in step.given))
    if step.reason == Fact.BAYES.title and type(step.law) in _NAMES and step.law is not None:
        terms = Add.make_args(expand_mul(step.law.log_density(step.variable)))
        kernel = families.exponentiated(Add(*(t for t in terms if depends(t, step.variable))))
        words = "Prior times likelihood, as a function of ", _written(step.variable)
        yield _sentence("", *words, ", is proportional to ", _written(kernel), ".")
    if step.law is not None:
        start: list[str | Written] = [
            f"By {step.reason}, given " if step.reason else "Given ",
            given,
            ", ",
        ]
        yield from _law(
            start if step.given else ["Marginally, "], step.variable, step.law, step.reason
        )
    if (
        step.value.has(*LIMITING)
        and step.law is not None
        and not step.reason
        and step.variable.is_Dummy
    ):
        return
    bar = _joined("", (" | ", r" \mid "), given) if step.given else ("", "")
    if moments := [*_moments(step, bar)]:
        yield _sentence("", "It has ", _joined(", ", *moments), ".")
    sides = _shortest(step.body), _shortest(step.value)
    body, value = (_written(Vector(e) if has_coordinate(step.body) else e) for e in sides)
    if len(body[0]) > MAX_BODY and step.body not in names and (letter := next(letters, "")):
        names[step.body] = letter, letter
        yield _sentence("", "Let ", _joined(" = ", names[step.body], body), ".")
    opening, cites = ("So ", "") if step.law else (f"By {step.reason}, ", step.reason)
    yield _sentence(cites, opening, _mean(names.get(step.body, body), bar, value), ".")


def _mean(body: Written, bar: Written, value: Written) -> Written:
    return _joined("", ("E[", r"\mathbb{E}\left["), body, bar, ("] = ", r"\right] = "), value)


def _moments(step: Elimination, bar: Written) -> Iterator[Written]:
    """The first two, which are what the mean of a quadratic is worked out from."""
    v, law = step.variable, step.law
    if law is None or step.body in (v, v**2) or not is_polynomial(step.body, v):
        return
    for n in (1, 2)[: 1 + (depends(derivative(step.body, v), v) or isinstance(v, Coordinate))]:
        if (moment := law.moment(n)) is not None:
            yield _mean(_written(v**n), bar, _written(_shortest(moment)))


def _law(
    start: list[str | Written], v: Symbol, law: families.Family, reason: str
) -> Iterator[Step]:
    if isinstance(law, UnnamedPosterior):
        words = " has a density proportional to "
        yield _sentence(reason, *start, _written(v), words, _written(law.weight), ".")
    elif type(law) in _NAMES:
        parameters = [_written(factor(each)) for each in law.parameters]
        if isinstance(law, families.Gamma | families.InverseGamma):
            is_rate = isinstance(law, families.Gamma) and law.scale.as_numer_denom()[0].is_Rational
            word, last = ("rate", 1 / law.scale) if is_rate else ("scale", law.scale)
            parameters[1] = _joined("=", (word, rf"\mathrm{{{word}}}"), _written(factor(last)))
        word = _NAMES[type(law)]
        head = f" ~ {word}(", rf" \sim \mathrm{{{word}}}\left("
        whole = _joined("", _written(v), head, _joined(", ", *parameters), (")", r"\right)"))
        yield _sentence(reason, *start, whole, ".")


def _shortest(value: Expr) -> Expr:
    forms = [value]
    if not value.has(*LIMITING):
        parts = split(value, lambda term: bool(vectors_in(term)))
        forms += factor(value), Add(*(factor(c) * part for part, c in parts.items()))
    return min(forms, key=lambda form: len(to_text(form)))


def _variable(v: Symbol) -> Written:
    return _written(Vector(v) if isinstance(v, Coordinate) else v)


def _written(term: Expr | Vector) -> Written:
    return to_text(term), to_latex(term)


def _joined(separator: str, *parts: Written) -> Written:
    return separator.join(text for text, _ in parts), separator.join(latex for _, latex in parts)


def _sentence(cites: str, *parts: str | Written) -> Step:
    """Words and formulas, by turns."""
    text = "".join(part if isinstance(part, str) else part[0] for part in parts)
    typeset = tuple(part if isinstance(part, str) else part[1] for part in parts)
    return Step(text, "", "", cites=(cites,) * bool(cites), is_sentence=True, typeset=typeset)


_NAMES: dict[type, str] = {
    families.Normal: "N",
    **{
        family: family.__name__
        for family in (
            families.Gamma,
            families.InverseGamma,
            families.Beta,
            families.Uniform,
            families.Poisson,
            families.Binomial,
            families.NegativeBinomial,
        )
    },
}
