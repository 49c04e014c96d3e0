"""Batches of integrals, roots and interpolants in floats. Nothing here knows of estimators."""
