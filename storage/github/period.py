"""How far back to fetch."""

import re
from datetime import date, datetime

from dateutil.relativedelta import relativedelta

from storage.days import GITHUB_FOUNDED, midnight
from storage.errors import InputError

_UNITS = {"d": "days", "w": "weeks", "m": "months", "y": "years"}


def start_of(since: str, now: datetime) -> datetime:
    """Return the midnight that `since` names: a date, or a span such as `90d` before `now`."""
    text = since.strip().lower()
    if span := re.fullmatch(r"(\d{1,4}) ?([dwmy])", text):
        length = min(int(span[1]), 100) if span[2] == "y" else int(span[1])
        day = now.date() - relativedelta(**{_UNITS[span[2]]: length})
    else:
        try:
            day = date.fromisoformat(text)
        except ValueError:
            raise InputError(
                f"{since!r} is neither a date nor a span. Write 2025-01-31, 90d, 12w, 6m or 2y."
            ) from None
    if day > now.date():
        raise InputError(f"{since} is in the future. Give the day from which to fetch history.")
    return max(midnight(day), GITHUB_FOUNDED)
