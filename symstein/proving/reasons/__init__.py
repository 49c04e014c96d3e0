"""The reasons that a step can give, by subject. Each applies one idea, and no more."""
