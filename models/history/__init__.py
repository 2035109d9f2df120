"""A cohort's past before an origin, as arrays."""
