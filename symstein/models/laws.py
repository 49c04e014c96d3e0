"""The laws of (x - theta, u). Each is a node (scale, residual dimension, *parameters)."""

from collections.abc import Callable
from typing import Any, Self

from sympy import Add, Basic, Dummy, Expr, S, exp, sqrt

from symstein.algebra.binding import Binder
from symstein.algebra.functions import Generator, Ind, Node
from symstein.algebra.integrals import ChiSquared, Expectation, Integral, UnknownLaw, integral
from symstein.algebra.statements import Defined, ForAll, Statement, ge, gt, le
from symstein.algebra.symbols import p, uu
from symstein.algebra.vectors import norm2, theta, x

OfOneVariable = Callable[[Expr], Expr]


class Profile(Binder):
    """Profile(body, variable): a function of a positive variable, as a law's parameter."""

    @classmethod
    def kind(cls, variable: Expr, *rest: Basic) -> dict[str, bool]:
        return {"positive": True}

    def conditions(self) -> tuple[Statement, ...]:
        """The ranges of the parameters that it was made from."""
        return ()


class Law(Node):
    """A spherically symmetric law. The residual dimension is k, or 0 where there is no u."""

    has_density = True
    # Whether the law stands for every member of a class.
    is_unknown = False

    def __new__(cls, scale: Expr = S.One, residual: Expr = S.Zero, *parameters: Basic) -> Self:
        return super().__new__(cls, scale, residual, *parameters)

    @property
    def scale(self) -> Expr:
        return self.args[0]

    @property
    def residual(self) -> Expr:
        return self.args[1]

    @property
    def parameters(self) -> tuple[Any, ...]:
        return tuple(self.args[2:])

    @property
    def dimension(self) -> Expr:
        return p + self.residual

    @property
    def squared_radius(self) -> Expr:
        """The squared distance of (x, u) from the centre."""
        return norm2(x - theta) + (uu if self.residual != 0 else 0)

    @property
    def size(self) -> Expr:
        """The length to which the law is scaled: its radius, if it has one."""
        return self.scale

    def conditions(self) -> tuple[Statement, ...]:
        """What makes it a law of its class: the natural ranges of its parameters."""
        return ()

    def shape(self, t: Expr) -> Expr:
        """The density at scale 1 and squared distance t, up to a constant factor."""
        raise NotImplementedError

    def generator(self, t: Expr) -> Expr:
        return self.shape(t / self.scale**2)

    def tail(self, t: Expr) -> Expr:
        """F(t): half the integral of the generator from t on."""
        s = Dummy("s", positive=True)
        return integral(self.generator(s), s, t, S.Infinity) / 2

    def q(self, t: Expr) -> Expr:
        return self.tail(t) / self.generator(t)


class ScaleMixture(Law):
    """Normal with variance V times the squared scale, given V."""

    def over_variance(self, function: OfOneVariable) -> Expr:
        """The mean of function(V)."""
        raise NotImplementedError

    def given_variance(self, v: Expr) -> "Normal":
        return Normal(self.scale * sqrt(v), self.residual)

    def shape(self, t: Expr) -> Expr:
        return self.over_variance(lambda v: v ** (-self.dimension / 2) * exp(-t / (2 * v)))


class Normal(ScaleMixture):
    def over_variance(self, function: OfOneVariable) -> Expr:
        return function(S.One)


class StudentT(ScaleMixture):
    """StudentT(scale, residual, nu)."""

    def conditions(self) -> tuple[Statement, ...]:
        return (gt(self.parameters[0], 0),)

    def over_variance(self, function: OfOneVariable) -> Expr:
        (nu,), w = self.parameters, Dummy("w", positive=True)
        return Integral(function(nu / w), w, ChiSquared(nu, 0))

    def shape(self, t: Expr) -> Expr:
        (nu,) = self.parameters
        return (1 + t / nu) ** (-(nu + self.dimension) / 2)


class Contaminated(ScaleMixture):
    """Contaminated(scale, residual, eps, c)."""

    def conditions(self) -> tuple[Statement, ...]:
        eps, c = self.parameters
        return ge(eps, 0), le(eps, 1), gt(c, 0)

    def over_variance(self, function: OfOneVariable) -> Expr:
        eps, c = self.parameters
        weights = ((1 - eps, S.One), (eps, c))
        return Add(*(weight * function(v) for weight, v in weights if weight != 0))


class Mixture(ScaleMixture):
    """Mixture(scale, residual, profile): V has a density proportional to the profile."""

    def conditions(self) -> tuple[Statement, ...]:
        return _normalisable(self.parameters[0], S.Zero)

    def over_variance(self, function: OfOneVariable) -> Expr:
        v = Dummy("v", positive=True)
        weight = self.parameters[0].at(v)
        return integral(function(v) * weight, v) / integral(weight, v)


class AnyMixture(ScaleMixture):
    is_unknown = True

    def over_variance(self, function: OfOneVariable) -> Expr:
        v = Dummy("v", positive=True)
        return Integral(function(v), v, UnknownLaw("V"))


class Uniform(Law):
    """(scale, residual, R): a uniform law that reaches to the radius R times the scale."""

    @property
    def size(self) -> Expr:
        return self.scale * self.parameters[0]

    def conditions(self) -> tuple[Statement, ...]:
        return (gt(self.parameters[0], 0),)


class Sphere(Uniform):
    has_density = False


class Ball(Uniform):
    def shape(self, t: Expr) -> Expr:
        return Ind(self.parameters[0] ** 2 - t)


class Density(Law):
    """Density(scale, residual, profile)."""

    def conditions(self) -> tuple[Statement, ...]:
        return _normalisable(self.parameters[0], self.dimension / 2 - 1)

    def shape(self, t: Expr) -> Expr:
        return self.parameters[0].at(t)


class Isotropic(Law):
    """Every spherically symmetric law with a finite second moment and no mass at the centre."""

    has_density = False
    is_unknown = True

    def conditions(self) -> tuple[Statement, ...]:
        return (Defined(Expectation(self.squared_radius, self)),)


class Spherical(Isotropic):
    """Every isotropic law that has a density."""

    has_density = True

    def shape(self, t: Expr) -> Expr:
        return Generator("density", t)


def _normalisable(profile: Profile, power: Expr) -> tuple[Statement, ...]:
    t = Dummy("t", positive=True)
    weight = profile.at(t)
    return *profile.conditions(), ForAll(ge(weight, 0), t), gt(integral(t**power * weight, t), 0)
