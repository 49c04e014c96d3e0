"""No call runs without a bound. Each formula here would otherwise take minutes, or never end."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import mpmath
import numpy as np
import pytest
from flint import ctx

from symstein import Estimator, InputError, cpu_limit, simulate, testing
from symstein.estimators import export_module
from symstein.worker import watchdog

EXPANDS = "|vec((x_i + sqrt(2) + sqrt(3) + sqrt(5) + sqrt(7) + 1)^60, i)|^2*x"
POWER = "x/(1 + |x - nu|^2 + dot(x, nu))^900", "vector nu"
MATRIX = "x/(1 + x'*(Sigma + I)^12*(Sigma + 2*I)^12*x)^40", "x ~ N(theta, Sigma)"
SERIES = "x*hyp1f1(10^9, 1/3, -|x|^2)"
X = np.arange(1.0, 13)

ENDLESS = {
    "reading": lambda: Estimator(EXPANDS),
    "call": lambda: Estimator(SERIES)(X),
    "matrix call": lambda: Estimator(*MATRIX)(X, Sigma=np.eye(12)),
    "curve": lambda: Estimator(*POWER).risk_curve(0, nu=X),
    "digits": lambda: Estimator(*POWER).risk_at(0, nu=X),
    "grid": lambda: Estimator("x/(1 + a/|x|)").risk_curve(1, a=np.linspace(1, 2, 10_000)),
    "export": lambda: export_module(Estimator(*MATRIX)),
    "simulation": lambda: simulate(Estimator(*POWER), 0, nu=X),
    "kit": lambda: testing.assert_implements(lambda x: x, EXPANDS),
}


def stopped(call):
    with cpu_limit(0.2), pytest.raises(InputError, match=r"stopped after 0\.2 s"):
        call()


@pytest.mark.parametrize("name", ENDLESS)
def test_an_endless_call_is_stopped_and_leaves_all_as_it_was(name):
    before = mpmath.mp.prec, ctx.prec, np.geterr()
    stopped(ENDLESS[name])
    assert (mpmath.mp.prec, ctx.prec, np.geterr()) == before
    assert Estimator("(1 - (p - 2)/|x|^2)*x").risk_curve(0, p=5) == pytest.approx(2)


def test_only_the_thread_that_overruns_is_stopped():
    rule = Estimator("x/2")
    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(stopped, ENDLESS["reading"])
        while not other.done():
            assert rule([2.0]) == 1
        other.result()


def test_a_swallowed_interrupt_gives_no_result():
    @watchdog.bounded
    def careless():
        with suppress(BaseException):
            while True:
                pass
        return "a wrong number"

    stopped(careless)


def test_a_destructor_is_not_interrupted():
    finished = []

    class Slow:
        def __del__(self):
            allowance = watchdog._watchdog.calls[threading.get_ident()]
            while allowance.spent <= allowance.seconds and not allowance.is_overrun:
                pass
            finished.append(not allowance.is_overrun)

    @watchdog.bounded
    def endless():
        Slow()
        while True:
            pass

    stopped(endless)
    assert finished == [True]


def test_the_users_own_function_is_not_limited():
    is_watched = set()

    def rule(x):
        is_watched.add(threading.get_ident() in watchdog._watchdog.calls)
        return x

    simulate(rule, 0, p=3, draws=10, vectorized=True)
    testing.assert_implements(rule, "x", examples=1)
    assert is_watched == {False}


@pytest.mark.parametrize("seconds", [0, -1, float("nan"), "1", None])
def test_a_limit_is_a_positive_number(seconds):
    with pytest.raises(InputError, match="positive number"), cpu_limit(seconds):
        pass


def test_a_number_that_no_interrupt_could_stop_is_not_multiplied_out():
    with pytest.raises(InputError, match="too large to write out"):
        Estimator("x*besseli(10^15, 10^15*|x|)")(X)
    with pytest.raises(InputError, match="could not be decided"):
        Estimator("x*besselk(10^15, 3*|x|)").risk_curve(1)


def test_many_digits_of_an_integral_are_sought_in_a_process_that_can_be_ended():
    rule = Estimator("(1 - 1/(1 + |x|^2))*x")
    many, few = (rule.risk_at(0, p=4, digits=digits) for digits in (125, 100))
    assert many.certified
    assert many.error < 1e-124
    assert abs(many.value - few.value) <= few.error + many.error
    with cpu_limit(1), pytest.raises(InputError, match="ask for fewer digits"):
        rule.risk_at(30, p=10**7, digits=10_000)
