"""Random draws from every concrete law, each made by stretching a standard normal vector."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.random import Generator
from sympy import Dummy, Expr, S, log

from symstein.algebra.binding import substitute
from symstein.algebra.symbols import free, p
from symstein.errors import InputError
from symstein.models import laws
from symstein.numeric.codegen import compile_scalar
from symstein.numeric.runtime.wide import Floats


def sample(law: laws.Law, theta: Floats, size: int, rng: Generator) -> tuple[Floats, Floats]:
    """x of shape (size, p) and u of shape (size, k), from a law with numbers for its parameters."""
    dimension = len(theta)
    noise = rng.standard_normal((size, dimension + int(law.residual)))
    noise *= stretch(law, dimension, np.vecdot(noise, noise), rng)[:, None]
    return theta + noise[:, :dimension], noise[:, dimension:]


def stretch(law: laws.Law, dimension: int, squared_norms: Floats, rng: Generator) -> Floats:
    """Factors that turn standard normal vectors in R^(p + k), of these lengths, into the noise."""
    law = substitute(law, {p: S(dimension)})
    if law.is_unknown:
        raise InputError("only a concrete model can be sampled, not a whole class of laws")
    if free(law):
        raise InputError(f"the model needs a value for {', '.join(sorted(map(str, free(law))))}")
    size, n = len(squared_norms), dimension + int(law.residual)
    if isinstance(law, laws.ScaleMixture):
        variances = _variances(law, size, rng)
    else:
        variances = _squared_radii(law, n, size, rng) / squared_norms
    return float(law.scale) * np.sqrt(variances)


def _variances(law: laws.ScaleMixture, size: int, rng: Generator) -> Floats:
    if isinstance(law, laws.Normal):
        return np.ones(size)
    if isinstance(law, laws.Mixture):
        return _quantiles(law.parameters[0], S.One)(rng.random(size))
    if isinstance(law, laws.StudentT):
        nu = float(law.parameters[0])
        return nu / rng.chisquare(nu, size)
    eps, c = map(float, law.parameters)
    return np.where(rng.random(size) < eps, c, 1.0)


def _squared_radii(law: laws.Law, n: int, size: int, rng: Generator) -> Floats:
    if isinstance(law, laws.Density):
        return _quantiles(law.parameters[0], S(n) / 2)(rng.random(size))
    edge = np.full(size, float(law.parameters[0]) ** 2)
    return edge if isinstance(law, laws.Sphere) else edge * rng.random(size) ** (2 / n)


@lru_cache(maxsize=16)
def _quantiles(profile: laws.Profile, power: Expr) -> Callable[[Floats], Floats]:
    """The inverse distribution function of the density proportional to t^(power - 1) profile(t).

    It is tabulated in log t, on cells that are halved until the density is nearly flat on each.
    Unlike SciPy's inversion, this copes with jumps and with gaps in the support.
    """
    t = Dummy("t", positive=True)
    log_density = compile_scalar(log(profile.at(t)) + power * log(t), [t])
    tails = np.arange(40.0, 700.0, 0.5)
    grid = np.concatenate([-tails[::-1], np.linspace(-39.9, 39.9, 2**15), tails])
    for _ in range(40):
        heights = np.nan_to_num(
            log_density(np.exp(grid)), nan=-np.inf, posinf=-np.inf, neginf=-np.inf
        )
        if heights.max() == -np.inf:
            raise InputError("the model's density seems to be 0 everywhere")
        density = np.exp(heights - heights.max())
        masses = (density[1:] + density[:-1]) * np.diff(grid)
        rough = np.abs(np.diff(density)) * np.diff(grid) > 1e-9 * masses.sum()
        if not rough.any():
            break
        grid = np.union1d(grid, (grid[1:] + grid[:-1])[rough] / 2)
    if masses[0] + masses[-1] > 1e-9 * masses.sum():
        raise InputError("the model's density has no finite integral, or tails too heavy to sample")
    shares = np.append(0, np.cumsum(masses)) / masses.sum()
    return lambda uniform: np.exp(np.interp(uniform, shares, grid))
