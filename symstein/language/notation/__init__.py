"""The algebra to trees in the notation of the field, and to plain SymPy."""
