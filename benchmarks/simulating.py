"""A simulated risk at p = 100. Equal numbers of draws give both sides one standard error."""

from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Row, best_of
from symstein.estimators.simulation import Simulation, simulate

P, NORM, DRAWS = 100, 5.0, 400_000


def plain() -> tuple[float, float]:
    theta = np.full(P, NORM / np.sqrt(P))
    x = theta + np.random.default_rng(0).standard_normal((DRAWS, P))
    estimate = np.maximum(1 - (P - 2) / np.sum(x**2, axis=1, keepdims=True), 0) * x
    losses = np.sum((estimate - theta) ** 2, axis=1)
    return losses.mean(), losses.std() / np.sqrt(DRAWS)


def ours() -> Simulation:
    return simulate("pos(1 - (p - 2)/|x|^2)*x", NORM, p=P, draws=DRAWS)


def rows() -> Iterator[Row]:
    (risk, error), found = plain(), ours()
    np.testing.assert_allclose(found.standard_error, error, rtol=0.02)
    np.testing.assert_allclose(found.risk, risk, atol=6 * error)
    yield Row("simulated risk, p = 100", "NumPy Monte Carlo", best_of(plain, 3), best_of(ours), 20)
