"""Computation only: tables and tensors in, tables and tensors out."""
