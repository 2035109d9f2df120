"""Days are UTC days."""

from datetime import UTC, date, datetime, time

GITHUB_FOUNDED = datetime(2007, 10, 1, tzinfo=UTC)


def midnight(day: date) -> datetime:
    """The moment at which the day begins."""
    return datetime.combine(day, time(), UTC)
