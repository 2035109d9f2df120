"""Finds where a series of daily counts falls far below its own healthy past, fast or slowly."""

import math
from dataclasses import dataclass
from statistics import median

import numpy as np

from storage.store.intervals import Intervals

_HISTORY_DAYS = 364
_LEAST_DAYS = 14
_SIGMAS = 4
_RECOVERED = 0.6  # a collapse lasts while counts are under this part of the usual,
_DECLINING = 0.9  # and a gradual one is followed back while they are under this
_SUDDEN = 3  # the fall from one week to the next that is not gradual


@dataclass(frozen=True)
class _Usual:
    count: float  # a day
    share: float  # for each event of the other types
    daily_noise: float  # standard deviations of the logarithm
    weekly_noise: float

    def expected(self, others: np.ndarray) -> np.ndarray:
        # Neither a quiet time for every type nor a flood of one is a collapse.
        return np.minimum(self.count, self.share * others)


def declines(counts: np.ndarray, others: np.ndarray, factor: float) -> Intervals:
    """Return the positions of the days on which `counts` collapsed while `others` went on.

    A collapse is a fall by `factor` over a week or a month, or by twice that in a day, which is
    also far outside the series' own noise. Collapsed days never become part of the usual.
    """
    healthy = np.ones(len(counts), dtype=bool)
    found = []
    day = _LEAST_DAYS
    while day < len(counts):
        past = np.flatnonzero(healthy[:day])[-_HISTORY_DAYS:]
        week = np.arange(day, min(day + 7, len(counts)))
        day += 7
        if len(past) < _LEAST_DAYS:
            continue
        usual = _usual(counts[past], others[past])
        recent = np.concatenate([past[-27:], week])
        expected = usual.expected(others)
        fall = _first_fall(counts[recent], expected[recent], len(week), usual, factor)
        if fall is None:
            continue
        last = int(recent[fall]) + 1
        start, end = _edges(counts, expected, last, usual.count)
        healthy[start:end] = False
        found.append((start, end))
        day = end
    return found


def _usual(counts: np.ndarray, others: np.ndarray) -> _Usual:
    weeks, other_weeks = (days[len(days) % 7 :].reshape(-1, 7).sum(1) for days in (counts, others))
    daily_noise = _noise(counts, lag=7)
    return _Usual(
        count=median(weeks.tolist()) / 7,
        share=median((weeks / np.maximum(other_weeks, 1)).tolist()),
        daily_noise=daily_noise,
        # Two or three weeks say little of their own spread, but their days do.
        weekly_noise=max(_noise(weeks, lag=1), daily_noise / math.sqrt(7)),
    )


def _noise(counts: np.ndarray, lag: int) -> float:
    """Return the spread of the log counts, from differences so that a slow decline adds none."""
    logs = np.log1p(counts)
    return 1.4826 * median(np.abs(logs[lag:] - logs[:-lag]).tolist()) / math.sqrt(2)


def _first_fall(
    counts: np.ndarray, expected: np.ndarray, new: int, usual: _Usual, factor: float
) -> int | None:
    """Return the first of the last `new` positions to end a collapsed day, week or four weeks."""
    ends = np.arange(len(counts) - new, len(counts)) + 1
    seen_sums, due_sums = (np.concatenate([[0], days.cumsum()]) for days in (counts, expected))
    fell = np.zeros(new, dtype=bool)
    for width, least, noise in (
        (1, 2 * factor, usual.daily_noise),
        (7, factor, usual.weekly_noise),
        (28, factor, usual.weekly_noise),
    ):
        starts = np.maximum(ends - width, 0)
        seen, due = seen_sums[ends] - seen_sums[starts], due_sums[ends] - due_sums[starts]
        deep = np.log((due + 1) / (seen + 1)) > max(math.log(least), _SIGMAS * noise)
        fell |= deep & (due - seen > 6 * np.sqrt(due))
    return int(ends[fell.argmax()]) - 1 if fell.any() else None


def _edges(counts: np.ndarray, expected: np.ndarray, last: int, usual: float) -> tuple[int, int]:
    """Return the whole of the collapse that the day before position `last` is part of."""
    # One repository's burst is no sign that collection was healthy.
    capped = np.minimum(counts, 1.25 * expected + np.sqrt(expected))
    deep = _RECOVERED * expected - capped
    start, end = last - max(1, _reach(deep[:last][::-1], usual)), last + _reach(deep[last:], usual)
    before, after = capped[max(start - 7, 0) : start], capped[start : min(start + 7, end)]
    if start and _SUDDEN * after.mean() > before.mean():
        start -= _reach((_DECLINING * expected - capped)[:start][::-1], usual)
    return start, end


def _reach(shortfalls: np.ndarray, usual: float) -> int:
    """Count the days from the start that hold the greatest shortfall, up to a healthy stretch."""
    total = np.concatenate([[0], shortfalls.cumsum()])
    crossed = np.maximum.accumulate(total) - total > 3 * usual
    return int(total[: crossed.argmax() if crossed.any() else None].argmax())
