"""How an expression behaves at an end of its range.

With h falling to 0, an expansion is a list of terms whose sum is the expression:
each is (coefficient + o(1)) * h^power * |log h|^logs * exp(rate). No terms means exactly 0.
"""

from symstein.algebra.asymptotics.expansions import Asymptotics
from symstein.algebra.asymptotics.orders import LeadingTerm, approach, h

__all__ = ["Asymptotics", "LeadingTerm", "approach", "h"]
