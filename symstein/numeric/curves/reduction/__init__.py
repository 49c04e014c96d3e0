"""A rule reduced, by its symmetry, to a function of two lengths; and that function's landmarks."""
