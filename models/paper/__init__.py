"""GitEvolve as published, its ablations, and its two experiments."""
