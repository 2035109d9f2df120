"""Readers of the tables that users bring: events, counts, profiles and repository lists."""
