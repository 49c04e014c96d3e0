"""From a claim to its verdict: proof, refutation, repair, and numerical evidence."""
