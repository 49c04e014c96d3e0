"""The risk of the observation itself is known for every family, and must lie within the error."""

import numpy as np
import pytest

from symstein import Estimator, InputError
from symstein.models import families
from symstein.numeric.declared.laws import Independent

CASES = [
    ("y ~ Poisson(a)", "a", lambda a: a, (0.01, 7, 10**6, 2 * 10**10)),
    ("y ~ Binomial(1000, a)", "1000*a", lambda a: 1000 * a * (1 - a), (0.001, 0.5)),
    ("y ~ Gamma(a, scale=2)", "2*a", lambda a: 4 * a, (0.3, 10**4, 500_000)),
    ("y ~ Uniform(0, a)", "a", lambda a: a * a / 3, (0.001, 50)),
    ("y ~ Uniform(a, 1)", "a", lambda a: (1 - a) ** 2 / 3, (-4, 0.5)),
    ("y ~ Beta(2, a)", "2/(2 + a)", lambda a: 2 * a / ((2 + a) ** 2 * (3 + a)), (0.5, 3, 5000)),
]


@pytest.mark.parametrize(("law", "target", "exact", "values"), CASES)
def test_the_risk_of_the_observation(law, target, exact, values):
    rule = Estimator("y", f"{law}, loss(d) = (d - {target})^2")
    for a in values:
        risk = rule.risk_at(a=a)
        assert abs(float(risk) - exact(a)) <= float(risk.error)


def test_a_shape_past_the_reach_of_the_quantiles_is_refused():
    with pytest.raises(InputError, match="at most 500,000"):
        Estimator("y", "y ~ Gamma(a, scale=2), loss(d) = (d - 2*a)^2").risk_at(a=10**8)


@pytest.mark.parametrize(("a", "b"), [(0.5, 2), (2, 5000)])
def test_a_beta_quantile_is_right_far_into_its_tail(a, b):
    scores = np.linspace(-23, 4, 109)
    law = Independent(families.Beta, [np.array([a]), np.array([b])])
    assert law.score(law.at_score(scores)) == pytest.approx(scores, abs=1e-8)
