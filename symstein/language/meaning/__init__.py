"""Trees to the algebra, with the conditions under which they have a value. It is trusted."""
