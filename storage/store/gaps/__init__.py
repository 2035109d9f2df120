"""Finds the stretches that a source claims to cover but did not really observe."""
