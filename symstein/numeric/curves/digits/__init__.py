"""The risk at one theta, to any number of digits."""
