"""Days are UTC days."""

from datetime import UTC, date, datetime, time, timedelta

from storage.errors import InputError

GITHUB_FOUNDED = datetime(2007, 10, 1, tzinfo=UTC)


def midnight(day: date) -> datetime:
    """Return the moment at which the day begins."""
    return datetime.combine(day, time(), UTC)


def choose_origin(day: date | None, end: datetime) -> datetime:
    """Return the start of the day asked for, or else `end`, which is where the data ends."""
    origin = midnight(day) if day else end
    if origin > end:
        raise InputError(
            f"The origin {origin:%Y-%m-%d} is past the data, which ends on "
            f"{end - timedelta(1):%Y-%m-%d}. Give --origin {end:%Y-%m-%d} or earlier, or add data."
        )
    return origin
