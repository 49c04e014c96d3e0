"""Working out integrals, sums, expectations and limits."""
