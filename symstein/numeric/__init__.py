"""Numbers from formulas: generated code, risk curves, sampling and the oracle."""
