"""The stages of the watchlist."""
