"""What the count head knows of dates: weekends, and the holidays at the end of the year."""

import numpy as np

from models.history.vocabulary import ALL_DAYS

WEEKEND_PACE = 0.6
YEAR_END_PACE = 0.6


def is_weekend(day: np.ndarray) -> np.ndarray:
    """Tell Saturdays and Sundays among days that count from 1970, which began on a Thursday."""
    return (day + 3) % 7 >= 5


def _running_sums() -> np.ndarray:
    """[3, days + 1]: weekend days, year-end days, and days weighted by their usual pace."""
    day = np.arange(ALL_DAYS)
    shifted = (day + 14).astype("datetime64[D]")
    since_december_18 = (shifted - shifted.astype("datetime64[Y]")).astype(int)
    year_end = np.interp(since_december_18, [1, 6, 14, 18], [0, 1, 1, 0])
    weekend = is_weekend(day)
    pace = (1 - (1 - WEEKEND_PACE) * weekend) * (1 - (1 - YEAR_END_PACE) * year_end)
    daily = np.stack([weekend, year_end, pace / pace.mean()])
    return np.pad(daily.cumsum(axis=1), [(0, 0), (1, 0)])


_WEEKENDS, _YEAR_ENDS, _PACE = _running_sums()


def _mean(running: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    return (running[end] - running[start]) / (end - start).clip(1)


def usual_pace(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Return how busy the days from `start` to `end` usually are, where 1 is the average."""
    return _mean(_PACE, start, end)


def days_off(start: np.ndarray, end: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return a span's share of weekend days, less the usual one, and its share of year-end days."""
    return _mean(_WEEKENDS, start, end) - 2 / 7, _mean(_YEAR_ENDS, start, end)
