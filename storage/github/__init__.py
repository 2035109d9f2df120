"""A cohort's history and profiles, read from GitHub's REST and GraphQL APIs."""
