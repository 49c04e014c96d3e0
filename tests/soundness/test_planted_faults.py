"""With a fault planted below the certificate, the second opinion stops the wrong verdicts."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

PROGRAM = Path(__file__).with_name("planted.py")


@pytest.mark.parametrize(
    ("fault", "out_of_reach"),
    [
        ("wrong_sign_in_a_derivative", []),
        # It has no value at one point alone, and no float is that point.
        ("dropped_condition_in_the_reader", ["(a - 0.37)/(a - 0.37) = 1"]),
        # At the witness, p = 5, its integrand has a pole, and the quadrature gives no opinion.
        ("wrong_constant_in_a_schema", ["E[1/chi2(p)^2] = 1/((p - 2)*(p - 4))"]),
    ],
)
def test_the_wrong_verdicts_are_stopped(fault, out_of_reach):
    run = subprocess.run([sys.executable, PROGRAM, fault], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    found = json.loads(run.stdout)
    assert len(found["wrong"]) >= 8
    assert found["got through"] == out_of_reach
