"""How far ahead popularity is forecast. Settings import this, so it imports nothing heavy."""

from collections.abc import Iterable

BIN_DAYS = 10
MOST_STEPS = 12
FEWEST_DAYS, MOST_DAYS = BIN_DAYS, 365
DEFAULT_DAYS = (30, 120, 365)


def total_horizons(days: Iterable[int], steps: int) -> list[int]:
    """Return the days to sum over: these and the whole of the `steps` bins, in ascending order."""
    return sorted({*days, BIN_DAYS * steps})
