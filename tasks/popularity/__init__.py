"""The stages of `gitevolve popularity`."""
