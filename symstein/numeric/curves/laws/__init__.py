"""The laws of the lengths and angles that a risk is averaged over."""
