import numpy as np
import pandas as pd
import pytest

from symstein.errors import InputError
from symstein.estimators import catalogue
from symstein.estimators.canonical import from_regression, from_replicates

rng = np.random.default_rng(1)
DESIGN, RESPONSE = rng.standard_normal((9, 4)), rng.standard_normal(9)


def linear_map(form, size):
    return np.array([np.concatenate([each.x, each.u]) for each in map(form, np.eye(size))])


def test_replicates_become_uncorrelated_coordinates_with_the_variance_of_a_mean():
    matrix = linear_map(lambda unit: from_replicates(unit.reshape(4, 3)), 12)
    assert matrix.T @ matrix == pytest.approx(np.eye(12) / 4)
    assert from_replicates([[1, 2, 3]] * 4).u == pytest.approx(np.zeros(9))


def test_a_regression_is_rotated_and_its_mean_leaves_no_residual():
    matrix = linear_map(lambda unit: from_regression(DESIGN, unit), 9)
    assert matrix.T @ matrix == pytest.approx(np.eye(9))
    form = from_regression(DESIGN, DESIGN @ [1, 2, 3, 4])
    assert form.u == pytest.approx(np.zeros(5))
    assert form.back(form.x) == pytest.approx([1, 2, 3, 4])


def test_shrinking_a_regression_rescales_least_squares():
    beta, (squares,), *_ = np.linalg.lstsq(DESIGN, RESPONSE)
    fitted = np.sum((DESIGN @ beta) ** 2)
    form = from_regression(pd.DataFrame(DESIGN, columns=list("abcd")), pd.Series(RESPONSE))
    shrunk = form.estimate(catalogue.james_stein_unknown_scale())
    assert list(shrunk.index) == list("abcd")
    assert shrunk.to_numpy() == pytest.approx((1 - 2 * squares / (7 * fitted)) * beta)
    plugged = form.estimate(catalogue.james_stein()).to_numpy()
    assert plugged == pytest.approx((1 - 2 * squares / (5 * fitted)) * beta)


@pytest.mark.parametrize(
    "call",
    [
        lambda: from_replicates([[1, 2, 3]]),
        lambda: from_replicates([[1, 2], [np.nan, 3]]),
        lambda: from_regression(DESIGN[:4], RESPONSE[:4]),
        lambda: from_regression(DESIGN, RESPONSE[1:]),
        lambda: from_regression(DESIGN[:, [0, 1, 1]], RESPONSE),
        lambda: from_regression(pd.DataFrame(DESIGN), pd.Series(RESPONSE)[::-1]),
        lambda: from_regression(DESIGN, RESPONSE).back([1, 2]),
    ],
)
def test_refusals(call):
    with pytest.raises(InputError):
        call()
