"""Verify the mathematics of Stein (shrinkage) estimation."""
