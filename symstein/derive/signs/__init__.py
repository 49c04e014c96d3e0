"""Proving inequalities: signs of integrals, monotonicity, dominance."""
