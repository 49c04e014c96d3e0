"""Estimators: one formula each, from which the code, the risk and the notation all follow."""
