"""Forecasts of stars and forks in 10-day bins."""
