"""The tasks of `check`: from files of dependencies to a verdict on each repository."""
