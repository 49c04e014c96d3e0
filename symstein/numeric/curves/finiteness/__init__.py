"""Whether a risk is finite, decided from the formulas before any quadrature."""
