"""A named model is defined in one place, and then works everywhere."""

import pickle

import pytest
from sympy import exp

import symstein as ss
from symstein.algebra.statements import gt
from symstein.language import Reader, read_expression, to_latex, to_text
from symstein.models import named

from ..answers import verdict_on


@pytest.fixture
def hollow():
    class Hollow(named.NamedDensity, signature="hollow(m)"):
        """The squared radius is chi-squared, with 2*m degrees of freedom more than the normal's."""

        @staticmethod
        def weight(t, dimension, m):
            return t**m * exp(-t / 2)

        @staticmethod
        def ranges(m):
            return [gt(m, 0)]

    yield
    named.MODELS.remove(Hollow.model)


def test_a_new_model_is_read_and_printed(hollow):
    reader = Reader(model="hollow(a + 1)")
    assert to_text(reader.hypotheses[0]) == "a + 1 > 0"
    assert Reader(model=to_latex(reader.law)).law == reader.law
    assert (
        to_text(read_expression("risk(x; hollow(2))").value, Reader().law) == "risk(x; hollow(2))"
    )
    with pytest.raises(ss.InputError, match=r"or hollow\(m\)"):
        Reader(model="hollow")


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [("Q(2) = 2", "proved"), ("risk(x) = p", "refuted")],
)
def test_claims_are_checked_under_a_new_model(hollow, claim, verdict):
    assert verdict_on(claim, model="hollow(1)", seconds=120) == verdict


def test_a_new_model_has_curves_and_draws(hollow):
    """The risk of x/2 is (p + 2*m + |theta|^2)/4."""
    rule, setting = ss.Estimator("x/2"), {"p": 4, "model": "hollow(m)", "m": 3}
    assert rule.risk_curve([0, 2], **setting) == pytest.approx([2.5, 3.5])
    drawn = ss.simulate(rule, [0, 2], draws=20_000, workers=1, **setting)
    assert drawn.risk.ravel() == pytest.approx([2.5, 3.5], rel=0.03)
    with pytest.raises(ss.InputError):
        rule.risk_curve([0], **setting | {"m": -1})


@pytest.mark.parametrize(("model", "variance"), [("laplace", 1), ("power_exponential(1/2)", 16)])
def test_the_named_models(model, variance):
    law = Reader(model=model).law
    assert pickle.loads(pickle.dumps(law)) == law
    assert Reader(model=to_latex(law)).law == Reader(model=to_text(law)).law == law
    assert ss.Estimator("x").risk_curve([1], p=3, model=model) == pytest.approx([3 * variance])
