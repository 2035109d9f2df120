"""Days are UTC days."""

from datetime import UTC, date, datetime, time


def midnight(day: date) -> datetime:
    """The moment at which the day begins."""
    return datetime.combine(day, time(), UTC)
