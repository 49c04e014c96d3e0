"""The library of derivations: one module for each section of a document."""
