"""The general theorems of analysis that are cited rather than derived."""
