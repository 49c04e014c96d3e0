"""Special functions that stand together in one problem, written by the fewest of them.

Every step is a classical identity that divides by nothing which might vanish. Which step is taken
depends on the other functions met, but its truth does not.
"""

from collections.abc import Callable, Iterator
from enum import IntEnum

from sympy import Add, Expr, Mul, S, exp, pi

from symstein.algebra import functions as fn
from symstein.algebra.binding import outer_nodes
from symstein.algebra.elementary import log, real_power, sqrt
from symstein.algebra.statements import all_of, ge, gt
from symstein.kernel.deciders.closed import (
    Holds,
    bessel_step,
    gamma_step,
    in_open_range,
    is_small_integer,
    kummer_step,
    polygamma_step,
    transforms,
)

HYPERGEOMETRIC = (fn.Hyp1F1, fn.Hyp2F1)
_RECURRENT = (fn.LowerGamma, fn.UpperGamma, fn.BesselI, fn.BesselK)
MAX_RISE = 100


class Reach(IntEnum):
    """Which functions are written by their neighbours. More of them make longer polynomials."""

    GAMMA = 1
    # Incomplete gamma and Bessel functions too.
    RECURRENT = 2
    # And hypergeometric ones with a whole upper parameter, whose relations have two terms.
    INCOMPLETE = 3
    ALL = 4


def usual_reach(expr: Expr) -> Reach:
    """In a ratio of two neighbours, a recurrence would hide the growth behind a cancellation."""
    divisors = (n.base for n in outer_nodes(expr) if n.is_Pow and n.exp.is_Integer and n.exp < 0)
    return Reach.GAMMA if any(isinstance(d, _RECURRENT) for d in divisors) else Reach.RECURRENT


def _is_contiguous(node: Expr, other: Expr) -> bool:
    if node.func is not other.func or node.args[-1] != other.args[-1]:
        return False
    return all(is_small_integer(a - b) for a, b in zip(node.args[:-1], other.args, strict=False))


def _highest(values: list[Expr]) -> Expr:
    return max(values, key=lambda value: value - values[0])


class FunctionFamilies:
    def __init__(self, holds: Holds, flat: Callable[[Expr], Expr], reach: Reach) -> None:
        self.holds, self.flat, self.reach = holds, flat, reach
        self.met: list[Expr] = []

    def converted(self, node: Expr) -> Expr | None:
        """The node in terms of another family that has been met."""
        z = node.args[-1]
        if isinstance(node, fn.Gamma | fn.Polygamma):
            return self._duplicated(node)
        if isinstance(node, HYPERGEOMETRIC):
            return self._transformed(node) if self.reach >= Reach.INCOMPLETE else None
        if isinstance(node, fn.BesselK):
            return self._by_wronskian(node)
        if isinstance(node, fn.UpperGamma):
            a, related = node.args[0], self._has(fn.LowerGamma, z) or self._has_kummer(z)
            whole = related and self.holds(all_of(gt(a, 0), ge(z, 0)))
            return fn.Gamma(a) - fn.LowerGamma(a, z) if whole else None
        return self._as_kummer(node) if any(isinstance(o, fn.Hyp1F1) for o in self.met) else None

    def shifted(self, node: Expr) -> Expr | None:
        """One step toward the members of the node's family that serve as its atoms."""
        if isinstance(node, fn.Phi):
            return None
        if isinstance(node, fn.Gamma | fn.Polygamma):
            return self._by_lowest(node)
        family = [other for other in self.met if _is_contiguous(node, other)]
        a, z = node.args[0], node.args[-1]
        if isinstance(node, HYPERGEOMETRIC):
            enough = self.reach >= (Reach.INCOMPLETE if a.is_Integer else Reach.ALL)
            if not (enough and family and self.holds(in_open_range(node))):
                return None
            return self._contiguous(node, family)
        if self.reach is Reach.GAMMA:
            return None
        rise = max((a - other.args[0] for other in family), default=0)
        if isinstance(node, fn.BesselI | fn.BesselK):
            return bessel_step(node.func, a, z) if rise >= 2 and self.holds(gt(z, 0)) else None
        if rise >= 1 and (
            self.holds(all_of(gt(a, 1), ge(z, 0)))
            or (isinstance(node, fn.UpperGamma) and self.holds(gt(z, 0)))
        ):
            return gamma_step(node.func, a, z)
        return None

    def _of_kind(self, func: type, z: Expr) -> Iterator[Expr]:
        return (other for other in self.met if other.func is func and other.args[-1] == z)

    def _has(self, func: type, z: Expr) -> bool:
        return any(True for _ in self._of_kind(func, z))

    def _has_kummer(self, z: Expr) -> bool:
        return self.reach >= Reach.INCOMPLETE and any(
            self._has(fn.Hyp1F1, self.flat(s * z)) for s in (1, -1)
        )

    def _by_lowest(self, node: Expr) -> Expr | None:
        """Far from 0, as at p/2 + 100, the recurrence stops at the lowest neighbour."""
        *order, z = node.args
        kin = (o for o in self.met if o.func is node.func and [*o.args[:-1]] == order)
        rises = (z - other.args[-1] for other in kin)
        rise = max((r for r in rises if is_small_integer(r, 1, MAX_RISE)), default=0)
        if not rise or not all(is_small_integer(n, 0) for n in order):
            return None
        if not self.holds(gt(z - rise, 0)):
            return None
        lowest, between = node.func(*order, z - rise), [z - j for j in range(1, rise + 1)]
        if not order:
            return Mul(lowest, *between)
        return lowest + Add(*(polygamma_step(order[0], y) for y in between))

    def _duplicated(self, node: Expr) -> Expr | None:
        """Legendre's duplication formula, where the halves of the argument are there too."""
        *order, z = node.args
        varying = z.as_coeff_Add()[1]
        if varying == 0 or not any(
            other.func is node.func
            and 2 * other.args[-1].as_coeff_Add()[1] == varying
            and (z - 2 * other.args[-1]).is_Integer
            for other in self.met
        ):
            return None
        if not self.holds(gt(z, 0)):
            return None
        first, second = node.func(*order, z / 2), node.func(*order, (z + 1) / 2)
        if not order:
            return 2 ** (z - 1) * first * second / sqrt(pi)
        (n,) = order
        return (first + second) / 2 ** (n + 1) + (log(2) if n == 0 else 0) if n.is_Integer else None

    def _by_wronskian(self, node: Expr) -> Expr | None:
        """I(n) K(n + 1) + I(n + 1) K(n) = 1/z, for the second member of a family of K."""
        n, z = node.args[0] - 1, node.args[1]
        rises = [n - other.args[0] for other in self.met if _is_contiguous(node, other)]
        has_i = any((n - other.args[0]).is_Integer for other in self._of_kind(fn.BesselI, z))
        if self.reach < Reach.ALL or not has_i or max(rises, default=None) != 0:
            return None
        if not self.holds(all_of(gt(z, 0), gt(n, -1))):
            return None
        return (1 / z - fn.BesselI(n + 1, z) * fn.BesselK(n, z)) / fn.BesselI(n, z)

    def _as_kummer(self, node: Expr) -> Expr | None:
        a, z = node.args[0], node.args[-1]
        if isinstance(node, fn.Phi) and self._has_kummer(z**2 / 2):
            return S.Half + z * fn.phi(z) * fn.Hyp1F1(1, S(3) / 2, z**2 / 2)
        if isinstance(node, fn.LowerGamma) and self._has_kummer(z):
            if self.holds(all_of(gt(a, 0), ge(z, 0))):
                return real_power(z, a) * exp(-z) * fn.Hyp1F1(1, a + 1, z) / a
        if isinstance(node, fn.BesselI) and self._has_kummer(2 * z):
            if self.holds(all_of(gt(2 * a, -1), gt(z, 0))):
                series = fn.Hyp1F1(a + S.Half, 2 * a + 1, 2 * z)
                return real_power(z / 2, a) * exp(-z) * series / fn.Gamma(a + 1)
        return None

    def _transformed(self, node: Expr) -> Expr | None:
        """The form that is contiguous to the earliest relative, with a whole parameter first."""
        if not self.holds(in_open_range(node)):
            return None
        forms = [(f, other.func(*map(self.flat, other.args))) for f, other in transforms(node)]
        whole = [(f, other) for f, other in forms if is_small_integer(other.args[0], 1)]
        forms = whole or forms
        if not whole and self.reach < Reach.ALL:
            forms = forms[:1]
        related = ((f, o) for earlier in self.met for f, o in forms if _is_contiguous(o, earlier))
        factor, other = next(related, forms[0])
        return None if other == node else factor * other

    def _contiguous(self, node: Expr, family: list[Expr]) -> Expr | None:
        """A whole first parameter goes down to 1; every other parameter goes up."""
        *uppers, c, z = node.args
        a, b, is_kummer = uppers[0], uppers[-1], isinstance(node, fn.Hyp1F1)

        def near(da: int = 0, db: int = 0, dc: int = 0) -> Expr:
            return node.func(a + da, *([] if is_kummer else [b + db]), c + dc, z)

        if a.is_Integer and a > 1:
            if is_kummer:
                return kummer_step(a, c, z)
            before = (c - a + 1) * near(-2) + (2 * a - 2 - c + (b - a + 1) * z) * near(-1)
            return before / ((a - 1) * (1 - z))
        moving = [i for i in range(len(uppers)) if not (i == 0 and a.is_Integer)]
        tops = {i: _highest([other.args[i] for other in family]) for i in moving}
        for i, top in tops.items():
            if top - uppers[i] > 0:
                same, next_c = (near(1 - i, i, dc) for dc in (0, 1))
                if is_kummer:
                    return same - z / c * next_c
                return (1 - z) * same + (c - uppers[1 - i]) * z / c * next_c
        # Each step up in an upper parameter has taken the lower one a step up too.
        reached = [o.args[-2] + sum(top - o.args[i] for i, top in tops.items()) for o in family]
        gap = _highest(reached) - c
        if a == 1 and gap > 0:
            if is_kummer:
                return 1 + z / c * near(dc=1)
            return (1 - (c - b) * z / c * near(dc=1)) / (1 - z)
        if gap <= 1:
            return None
        one, two = near(dc=1), near(dc=2)
        if is_kummer:
            return ((c + z) * one - z * (c + 1 - a) / (c + 1) * two) / c
        last = (c + 1 - a) * (c + 1 - b) * z / (c + 1) * two
        return ((c - (2 * c + 1 - a - b) * z) * one + last) / (c * (1 - z))
