"""The `gitevolve` command."""
