"""Baselines and metrics for simulated paths."""
