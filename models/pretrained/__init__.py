"""Pretrained weights: their files, and the record of what they were trained on."""
