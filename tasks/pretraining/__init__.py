"""The stages of `gitevolve pretrain`."""
