"""Runs of empty days that a table's usual volume makes implausible."""

import numpy as np

from storage.store.gaps.gap import Gap, Reason
from storage.store.intervals import DAY_MICROS, Intervals, whole

_USUAL_DAYS = 56
_LEAST_DAYS = 7  # on a side that is to count, and twice that in all
_LEAST_USUAL = 3  # events a day; thinner activity does stop for weeks
_SHAPE = 4  # of the negative binomial taken for a day's count: real days vary far more than Poisson
_SURPRISE = 15  # a chance of e^-15, or 3 in 10 million


def empty_days(volume: dict[int, int], covered: Intervals) -> list[Gap]:
    """Return the implausible runs of empty days. `volume` counts events by day number."""
    days = np.array(
        [day for pair in whole(covered, DAY_MICROS) for day in range(*pair)], dtype=np.int64
    )
    counts = np.array([volume.get(day, 0) for day in days.tolist()])
    trusted = np.ones(len(days), dtype=bool)
    gaps = []
    for start, end in runs(counts == 0):
        earlier = np.flatnonzero(trusted[:start])[-_USUAL_DAYS:]
        later = np.arange(end, min(end + _USUAL_DAYS, len(days)))
        # A repository that falls dormant, or wakes, is quiet on one side. A gap is busy on both.
        sides = [side for side in (earlier, later) if len(side) >= _LEAST_DAYS]
        if sum(map(len, sides)) < 2 * _LEAST_DAYS or not all(counts[side].any() for side in sides):
            continue
        usual = np.min([_by_weekday(days[side], counts[side]) for side in sides], axis=0)
        usual[usual < _LEAST_USUAL] = 0
        if surprise_of_empty_days(usual[days[start:end] % 7]) > _SURPRISE:
            trusted[start:end] = False
            gaps.append(
                Gap(
                    int(days[start]) * DAY_MICROS,
                    int(days[end - 1] + 1) * DAY_MICROS,
                    Reason.EMPTY_DAYS,
                )
            )
    return gaps


def surprise_of_empty_days(usual: np.ndarray | float) -> float:
    """Return minus the logarithm of the chance that days with these usual counts are all empty."""
    return float(np.sum(_SHAPE * np.log1p(usual / _SHAPE)))


def _by_weekday(days: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Return a low but ordinary count for each day of the week."""
    same = [np.sort(counts[days % 7 == weekday]) for weekday in range(7)]
    return np.array([values[len(values) // 3] if len(values) else 0 for values in same])


def runs(marked: np.ndarray) -> Intervals:
    """Return the [start, end) positions of each run of true values."""
    edges = np.flatnonzero(np.diff(marked, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))
