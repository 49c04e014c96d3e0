"""Deciding statements of real algebra: normal forms, z3 and ball arithmetic."""
