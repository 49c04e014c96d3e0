"""Proving inequalities: signs of integrals, and monotonicity."""
