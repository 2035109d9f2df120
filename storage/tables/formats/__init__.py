"""File formats, each read into pieces of wanted columns."""
