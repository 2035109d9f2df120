"""The stages of `simulate` and `evaluate`."""
