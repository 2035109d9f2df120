"""The figures and words that reports show."""
