"""The standard estimators. Each is a function of its constants that returns an `Estimator`.

A constant may be a number, a formula such as "2*(p - 2)", or a name such as "a", which leaves it
free. Whether a rule dominates x is a theorem and no guard here, so a bad constant can be studied.
But a constant such as p - 2 is meant only for the dimensions in which it is not negative.
"""

import inspect
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import isfinite
from numbers import Real
from typing import Any

from sympy import Expr, Mul, S, together

from symstein.algebra import functions as fn
from symstein.algebra.binding import substitute
from symstein.algebra.calculus import derivative
from symstein.algebra.elementary import absolute, hard, soft
from symstein.algebra.statements import All, Statement, ge
from symstein.algebra.symbols import free, has_data, k, p, real, sigma
from symstein.algebra.vectors import Vector, base_vector, mean, norm2, total, u, x
from symstein.errors import InputError
from symstein.estimators.estimator import Estimator
from symstein.language import Parsed, Reader, to_latex, to_text
from symstein.worker.watchdog import bounded_reading

BS2012 = "Brandwein and Strawderman (2012)"

t = real("t")
nu = base_vector("nu")
average = Vector(mean(x))
x_plus = x.map(fn.Pos)
positives = total(x.map(fn.Ind).coordinate)


@dataclass(frozen=True, repr=False)
class CatalogueEntry:
    """A rule in the catalogue. `needs` says where its formula has a meaning.

    One with a `setting` is defined as text, and `needs` is then for its default constants.
    """

    definition: Callable[..., Vector | str]
    cite: str
    needs: str
    setting: str = ""

    @property
    def name(self) -> str:
        return self.definition.__name__

    @property
    def summary(self) -> str:
        return (self.definition.__doc__ or "").partition("\n")[0]

    @bounded_reading
    def __call__(self, *args: Any, **constants: Any) -> Estimator:
        try:
            given = inspect.signature(self.definition).bind(*args, **constants)
        except TypeError as fault:
            raise InputError(f"{self!r}: {fault}") from None
        given.apply_defaults()
        if self.setting:
            is_default = not (args or constants)
            texts = {name: _typed(name, value) for name, value in given.arguments.items()}
            return Estimator(
                self.definition(**texts),
                self.setting.format(**texts)
                + f"\n{self.needs}" * (is_default and bool(self.needs)),
            )
        values = {name: _constant(name, value) for name, value in given.arguments.items()}
        vector = self.definition(**values)
        assert isinstance(vector, Vector)
        by_symbol = {real(name): value for name, value in values.items()}
        needs = tuple(substitute(each, by_symbol) for each in Reader(self.needs).assumptions)
        if not self.needs:
            # As a conjunction it guards numbers only: a formula for every p finds its own range.
            needs = (All(*(need for value in values.values() for need in _dimension(value))),)
        parsed = Parsed(vector, needs, (), to_text(vector), to_latex(vector))
        return Estimator(parsed, "vector nu" if nu.coordinate in free(vector.coordinate) else "")

    def __repr__(self) -> str:
        slots = inspect.signature(self.definition).parameters.items()
        defaults = ((n, s.default if self.setting else to_text(s.default)) for n, s in slots)
        return f"{self.name}({', '.join(f'{name}={text!r}' for name, text in defaults)})"


CATALOGUE: dict[str, CatalogueEntry] = {}


def _named(text: object) -> CatalogueEntry | None:
    return CATALOGUE.get(text.strip().replace("-", "_")) if isinstance(text, str) else None


def lookup(text: "str | Estimator", assume: str = "") -> Estimator:
    """The rule of that name, with its default constants; or else the text as a formula."""
    entry = _named(text)
    return Estimator(entry() if entry else text, assume)


def lookup_together(texts: Sequence["str | Estimator"], assume: str = "") -> list[Estimator]:
    """All under the law and the loss that any of them declares, so that their risks compare."""
    own = {
        i: text if isinstance(text, Estimator) and not assume else lookup(text, assume)
        for i, text in enumerate(texts)
        if isinstance(text, Estimator) or _named(text)
    }
    shared = next((rule.assume for rule in own.values() if not rule.is_usual), assume)
    rules = [
        own[i] if i in own and (shared == assume or not own[i].is_usual) else lookup(text, shared)
        for i, text in enumerate(texts)
    ]
    first = next((rule for rule in rules if rule.declared), None)
    rules = [rule.with_matrices() if first and not rule.declared else rule for rule in rules]
    for rule in rules:
        if first and rule.evaluator.setting != first.evaluator.setting:
            raise InputError(
                f"{first} and {rule} are under different laws or losses: assume one for both"
            )
    return rules


def _entry(
    cite: str, needs: str = "", setting: str = ""
) -> Callable[[Callable[..., Any]], CatalogueEntry]:
    def register(definition: Callable[..., Any]) -> CatalogueEntry:
        entry = CatalogueEntry(definition, cite, needs, setting)
        return CATALOGUE.setdefault(definition.__name__, entry)

    return register


def _typed(name: str, value: Any) -> str:
    """A constant as a factor in a formula."""
    text = value.strip() if isinstance(value, str) else to_text(_constant(name, value))
    depths = list(accumulate((mark == "(") - (mark == ")") for mark in text))
    if not text or min(depths) < 0 or depths[-1] or re.search(r"\bx(\b|_)", text):
        raise InputError(f"{name} must be a number, or a scalar formula that does not name x")
    return text if text.isalnum() else f"({text})"


def _constant(name: str, value: Any) -> Expr:
    if isinstance(value, str) or (isinstance(value, Real) and isfinite(value)):
        value = Reader(texts=[str(value)]).expression(str(value)).value
    if not isinstance(value, Expr) or has_data(value) or value.has(S.NaN, S.Infinity):
        raise InputError(f"{name} must be a number, or a scalar formula that does not name x")
    return value


def _dimension(constant: Expr) -> Iterator[Statement]:
    """p >= 2 for a multiple of p - 2: below that, a rule that is meant to shrink would expand."""
    numerator = together(constant).as_numer_denom()[0]
    for factor in Mul.make_args(numerator):
        slope = derivative(factor, p)
        if (
            free(factor) == {p}
            and slope.is_Rational
            and slope > 0
            and (root := (p - factor / slope).expand()) > 1
        ):
            yield ge(p, root)


def _scaled(v: Vector, factor: Expr) -> Vector:
    return Vector(factor * v.coordinate)


def _shrunk(v: Vector, amount: Expr) -> Vector:
    return _scaled(v, 1 - amount / norm2(v))


def _shrunk_to_zero_at_most(v: Vector, amount: Expr) -> Vector:
    return _scaled(v, fn.Pos(1 - amount / norm2(v)))


def _ramp(z: Expr, start: Expr, slope: Expr, height: Expr) -> Expr:
    """An odd function of z that leaves 0 at the start, and rises until it has that height."""
    return fn.sign(z) * (height - fn.Pos(height - slope * fn.Pos(absolute(z) - start)))


def _power_prior_factor(shape: Expr) -> Expr:
    """The posterior mean of the shrinkage s, when s^(shape - 1) exp(-s|x|^2/2) is its density."""
    z = norm2(x) / (2 * sigma**2)
    return fn.LowerGamma(shape + 1, z) / (z * fn.LowerGamma(shape, z))


@_entry("Stein (1956)")
def usual() -> Vector:
    """The observation itself."""
    return x


@_entry(f"{BS2012}, Section 2")
def linear(c: Expr = S.Half) -> Vector:
    """A fixed multiple of x."""
    return _scaled(x, c)


@_entry("James and Stein (1961)")
def james_stein(a: Expr = p - 2) -> Vector:
    """Shrink x toward the origin, most strongly when x is short."""
    return _shrunk(x, a * sigma**2)


@_entry("James and Stein (1961)")
def james_stein_to_target(a: Expr = p - 2) -> Vector:
    """Shrink x toward a fixed vector nu."""
    return nu + _shrunk(x - nu, a * sigma**2)


@_entry("Baranchik (1964)")
def positive_part(a: Expr = p - 2) -> Vector:
    """James-Stein, stopped at the origin."""
    return _shrunk_to_zero_at_most(x, a * sigma**2)


@_entry("Lindley (1962)")
def grand_mean(a: Expr = p - 3) -> Vector:
    """Shrink x toward the average of its coordinates."""
    return average + _shrunk(x - average, a * sigma**2)


@_entry("Efron and Morris (1973)")
def positive_part_grand_mean(a: Expr = p - 3) -> Vector:
    """Shrink x toward the average of its coordinates, and stop there."""
    return average + _shrunk_to_zero_at_most(x - average, a * sigma**2)


@_entry("Stein (1956)")
def stein(a: Expr = p - 2, b: Expr = S.One) -> Vector:
    """Stein's first rule, in which b keeps the shrinkage bounded."""
    return _scaled(x, 1 - a * sigma**2 / (b * sigma**2 + norm2(x)))


@_entry("Baranchik (1970)")
def baranchik(r: Expr = (p - 2) * t / (1 + t)) -> Vector:
    """James-Stein with a function r of t = |x|^2/sigma^2 in place of its constant."""
    return _shrunk(x, substitute(r, {t: norm2(x) / sigma**2}) * sigma**2)


@_entry("Stein (1981)", needs="p >= 3")
def harmonic() -> Vector:
    """The posterior mean under the prior |theta|^(2 - p)."""
    return _scaled(x, 1 - _power_prior_factor(p / 2 - 1))


@_entry("Strawderman (1971)", needs="a < p/2 + 1")
def strawderman(a: Expr = S.Half) -> Vector:
    """The posterior mean if theta is N(0, (1/s - 1) sigma^2 I), s having density s^-a on (0, 1)."""
    return _scaled(x, 1 - _power_prior_factor(p / 2 - a + 1))


@_entry("James and Stein (1961)")
def james_stein_unknown_scale(a: Expr = p - 2) -> Vector:
    """James-Stein with |u|^2/(k + 2) for sigma^2."""
    return _shrunk(x, a * norm2(u) / (k + 2))


@_entry(f"{BS2012}, Section 4")
def positive_part_unknown_scale(a: Expr = p - 2) -> Vector:
    """The positive part with |u|^2/(k + 2) for sigma^2."""
    return _shrunk_to_zero_at_most(x, a * norm2(u) / (k + 2))


@_entry(f"{BS2012}, Corollary 4.1")
def baranchik_unknown_scale(r: Expr = (p - 2) / (k + 2) * t / (1 + t)) -> Vector:
    """Shrinkage by a function r of t = |x|^2/|u|^2."""
    return _shrunk(x, substitute(r, {t: norm2(x) / norm2(u)}) * norm2(u))


@_entry(f"{BS2012}, Lemma 6.2", needs="0 < b < p, k/2 + a + b/2 + 2 > 0")
def generalized_bayes(a: Expr = S.Zero, b: Expr = p - 2) -> Vector:
    """The Bayes rule for an unknown precision eta, under the prior eta^a |theta|^-b."""
    w, power = norm2(x) / norm2(u), k / 2 + a + b / 2 + 2
    ratio = fn.Hyp2F1(power, b / 2 + 1, p / 2 + 1, -w) / fn.Hyp2F1(power, b / 2, p / 2, -w)
    return _scaled(x, 1 - b / p * ratio)


@_entry(f"{BS2012}, Section 5")
def orthant_mle() -> Vector:
    """The nearest point to x with no negative coordinate."""
    return x_plus


@_entry(f"{BS2012}, Lemma 5.1")
def orthant(c: Expr = S.One) -> Vector:
    """James-Stein on the positive coordinates of x, with c times their number less 2."""
    return _shrunk(x_plus, c * fn.Pos(positives - 2) * sigma**2)


@_entry(f"{BS2012}, Theorem 5.1")
def orthant_unknown_scale(c: Expr = S.One) -> Vector:
    """The orthant rule with |u|^2/(k + 2) for sigma^2."""
    return _shrunk(x_plus, c * fn.Pos(positives - 2) * norm2(u) / (k + 2))


@_entry("Donoho and Johnstone (1994)", needs="c >= 0")
def soft_threshold(c: Expr = S.One) -> Vector:
    """Move each coordinate c standard deviations toward 0, and stop there."""
    return x.map(lambda z: soft(z, c * sigma))


@_entry("Donoho and Johnstone (1994)", needs="c >= 0")
def hard_threshold(c: Expr = S.One) -> Vector:
    """Set to 0 each coordinate within c standard deviations of it."""
    return x.map(lambda z: hard(z, c * sigma))


@_entry("Breiman (1995); Gao (1998)", needs="c >= 0")
def garrote(c: Expr = S.One) -> Vector:
    """The positive-part rule on each coordinate by itself: 0 within c standard deviations."""
    return x.map(lambda z: z * fn.Pos(1 - (c * sigma / z) ** 2))


@_entry("Gao and Bruce (1997)", needs="0 <= c < b")
def firm_threshold(c: Expr = S.One, b: Expr = 2 * S.One) -> Vector:
    """0 within c standard deviations, x beyond b of them, and a line between."""
    return x.map(lambda z: soft(z, c * sigma) + _ramp(z, c * sigma, c / (b - c), c * sigma))


@_entry("Fan and Li (2001)", needs="c >= 0, a > 2")
def scad(c: Expr = S.One, a: Expr = 37 * S.One / 10) -> Vector:
    """Soft thresholding within 2c standard deviations, x beyond a*c of them, and a line between."""
    return x.map(lambda z: soft(z, c * sigma) + _ramp(z, 2 * c * sigma, 1 / (a - 2), c * sigma))


_CORRELATED, _UNEQUAL = "x ~ N(theta, Sigma)", "x_i ~ N(theta_i, D_i)\n{c} >= 0"
_WEIGHTED = "matrix Q\nQ > 0\nloss(d) = (d - theta)'*Q*(d - theta)"


@_entry("Bock (1975)", "tr(Sigma) >= 2*eigmax(Sigma)", _CORRELATED)
def bock(a: str = "tr(Sigma)/eigmax(Sigma) - 2") -> str:
    """James-Stein in the metric of the covariance, with its effective dimension in place of p."""
    return f"(1 - {a}/(x'*Sigma^-1*x))*x"


@_entry("Berger (1976); Hudson (1974)", "p >= 2", f"{_CORRELATED}\n{_WEIGHTED}")
def berger(a: str = "p - 2") -> str:
    """Minimax for any covariance and quadratic loss. It shrinks the precise coordinates most."""
    return f"x - {a}*Q^-1*Sigma^-1*x/(x'*Sigma^-1*Q^-1*Sigma^-1*x)"


@_entry("Sclove (1968)", "p - rank(P) >= 2", "projection P")
def toward_subspace(a: str = "p - rank(P) - 2") -> str:
    """Shrink x toward its projection P*x."""
    return f"P*x + (1 - {a}*sigma^2/|x - P*x|^2)*(x - P*x)"


@_entry("Hoerl and Kennard (1970)", setting="matrix Z(p, q)\n{c} > 0")
def ridge(c: str = "c") -> str:
    """The fitted values of a ridge regression of x on the columns of Z, with the penalty c."""
    return f"Z*(Z'*Z + {c}*I)^-1*Z'*x"


@_entry("Xie, Kou and Brown (2012)", setting=_UNEQUAL)
def xie_kou_brown(c: str = "c") -> str:
    """The Bayes rule for the variances D under a N(0, c) prior. Tuning c by SURE gives theirs."""
    return f"vec({c}/({c} + D_i)*x_i, i)"


@_entry("Xie, Kou and Brown (2012)", setting=_UNEQUAL)
def xie_kou_brown_grand_mean(c: str = "c") -> str:
    """The same, toward the average of the coordinates."""
    return f"vec(x_i - D_i/({c} + D_i)*(x_i - mean(x)), i)"
