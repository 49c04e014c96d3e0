"""Noncentral chi-squared means, and the finer routes to dominance under the normal law."""
