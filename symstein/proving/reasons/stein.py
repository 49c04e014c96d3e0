"""Reasons about expectations over (x, u)."""

from symstein.derive.values import expectations, stein
from symstein.proving.reasons.base import by_moves

stein_identity = by_moves("Stein's identity", stein.unbiased_form)
by_parts = by_moves("integration by parts, with the weight F", stein.in_x)
by_parts_with_residual = by_moves("integration by parts in x and in u", stein.in_x_and_u)
along_spheres = by_moves("integration by parts along each sphere", stein.along_spheres)
polar_coordinates = by_moves("polar coordinates", expectations.to_chi_squared, expectations.radial)
conditioning_on_v = by_moves("conditioning on V", expectations.by_variance)
