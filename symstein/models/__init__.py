"""The spherically symmetric laws of (x, u)."""
