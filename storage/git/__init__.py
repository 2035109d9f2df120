"""git as a source: commits and tags from clones, with no token and no API."""
