"""Plant one fault, and judge claims that it spoils, without the second opinion and with it.

It runs as a program of its own, because the caches of a process would keep the fault.
"""

import json
import sys
from unittest.mock import patch

from sympy import S

from symstein.algebra import calculus
from symstein.algebra import functions as fn
from symstein.algebra.statements import TRUE, eq
from symstein.kernel.cited.tables import gamma_integral
from symstein.language import read_claim
from symstein.language.meaning import arithmetic
from symstein.opinion import Opinion
from symstein.verdicts import judge

SECONDS = 120


def wrong_sign_in_a_derivative():
    calculus._SLOPES[fn.Log] = lambda z: -1 / z
    calculus._SLOPES[fn.Phi] = lambda z: -fn.phi(z)
    return [
        (True, "grad(log(b + |x|^2)) = 2*x/(b + |x|^2)", "b > 0"),
        (False, "grad(log(b + |x|^2)) = -2*x/(b + |x|^2)", "b > 0"),
        (True, "laplacian(log(|x|^2)) = 2*(p - 2)/|x|^2", "p >= 3"),
        (False, "laplacian(log(1 + |x|^2)) <= 0", "p >= 3"),
        (True, "diff(t*log(t), t) = 1 + log(t)", "t > 0"),
        (False, "diff(Phi(t), t) < 0", ""),
        (True, "diff(log(1 + t), t) > 0", "t > 0"),
        (False, "decreasing(log(1 + t), t)", ""),
        (False, "div(log(|x|^2)*x) = p*log(|x|^2) - 2", ""),
        (False, "sure(x + grad(log(1 + |x|^2))) <= p", "p >= 4"),
        (False, "minimax(x + grad(log(|x|^(p - 2))))", "p >= 3"),
        (True, "E[dot(x, grad(log(|x|^2)))] = 2", "p >= 3"),
    ]


def dropped_condition_in_the_reader():
    """No quotient, power or logarithm leaves the condition under which it has a value."""
    arithmetic.domain = lambda node: TRUE
    return [
        (False, "(p - 2)/(p - 2) = 1", ""),
        (False, "a/a = 1", ""),
        (False, "sqrt(a)^2 = a", ""),
        (False, "exp(log(a)) = a", ""),
        (False, "0*log(a - 1) = 0", "a > 0"),
        (False, "a*x/a = x", "a >= 0"),
        (False, "dot(theta, theta)/|theta|^2 = 1", ""),
        (False, "sqrt(|x|^2 - 1)^2 = |x|^2 - 1", ""),
        (False, "E[sqrt(chi2(p) - 1)^2] = p - 1", ""),
        (False, "risk((p - 3)*x/(p - 3)) = p", "p >= 3"),
        (False, "integral(sqrt(t - 1)^2, t, 0, 2) = 0", ""),
        (False, "(a - 0.37)/(a - 0.37) = 1", ""),
    ]


def wrong_constant_in_a_schema():
    """The Gamma integral is given 5/4 of its value."""
    right = gamma_integral.infer

    def wrong(*args, **options):
        conclusion = right(*args, **options)
        return eq(conclusion.lhs, S(5) / 4 * conclusion.rhs)

    object.__setattr__(gamma_integral, "infer", wrong)
    return [
        (True, "integral(t^(a - 1)*exp(-t), t, 0, oo) = gamma(a)", "a >= 1"),
        (False, "integral(t*exp(-b*t), t, 0, oo) > 1.1/b^2", "b > 0"),
        (True, "E[1/chi2(p)] = 1/(p - 2)", "p >= 3"),
        (True, "E[exp(-s*chi2(p))] = (1 + 2*s)^(-p/2)", "s > 0"),
        (False, "E[chi2(p)^2] > 1.1*p*(p + 2)", ""),
        (True, "E[1/|x|^2] = 1/(p - 2)", "p >= 3, theta = 0"),
        (True, "risk((1 - (p - 2)/|x|^2)*x) = 2", "p >= 3, theta = 0"),
        (False, "E[|u|^4] > 1.1*k*(k + 2)*sigma^4", ""),
        (True, "E[sqrt(chi2(p))] = sqrt(2)*gamma((p + 1)/2)/gamma(p/2)", ""),
        (True, "E[1/chi2(p)^2] = 1/((p - 2)*(p - 4))", "p >= 5"),
        (True, "integral(t^2*exp(-b*t), t, 0, oo) = 2/b^3", "b > 0"),
        (True, "E[chi2(p)^(3/2)] = 2^(3/2)*gamma((p + 3)/2)/gamma(p/2)", ""),
    ]


FAULTS = (wrong_sign_in_a_derivative, dropped_condition_in_the_reader, wrong_constant_in_a_schema)


class _Answered(BaseException):
    pass


def _stop(result):
    raise _Answered(result.verdict)


def first_verdict(claim, assume):
    try:
        return judge.judge_claim(read_claim(claim, assume), SECONDS, _stop).verdict
    except _Answered as answered:
        return answered.args[0]


def main(name):
    (plant,) = (fault for fault in FAULTS if fault.__name__ == name)
    found = {"wrong": [], "got through": [], "right or open": []}
    for is_true, claim, assume in plant():
        wrong = "refuted" if is_true else "proved"
        with patch.multiple(judge._Trial, _asking=lambda *args: "", first_look=Opinion()):
            is_wrong = first_verdict(claim, assume) == wrong
        found["wrong" if is_wrong else "right or open"].append(claim)
        if is_wrong and first_verdict(claim, assume) == wrong:
            found["got through"].append(claim)
    print(json.dumps(found))


if __name__ == "__main__":
    main(sys.argv[1])
