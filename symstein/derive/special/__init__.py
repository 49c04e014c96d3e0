"""Special functions, through their integral forms."""
