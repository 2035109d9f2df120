"""The stages of `--model paper` and `reproduce`."""
