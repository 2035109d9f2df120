"""Sets of moments, as sorted, disjoint [start, end) pairs of microseconds since 1970."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

Intervals = list[tuple[int, int]]

HOUR_MICROS = 3_600_000_000
DAY_MICROS = 24 * HOUR_MICROS

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def micros(moment: datetime) -> int:
    """Return a moment as microseconds since 1970."""
    return (moment - _EPOCH) // timedelta(microseconds=1)


def moment(time: int) -> datetime:
    """Return the UTC moment of a time in microseconds since 1970."""
    return _EPOCH + timedelta(microseconds=time)


EARLIEST = micros(datetime(1, 1, 1, tzinfo=UTC))
LATEST = micros(datetime(9999, 12, 31, tzinfo=UTC))


def union(pairs: Iterable[tuple[int, int]]) -> Intervals:
    """Merge pairs in any order into sorted, disjoint intervals."""
    merged: Intervals = []
    for start, end in sorted(pairs):
        if start >= end:
            continue
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(merged[-1][1], end))
        else:
            merged.append((start, end))
    return merged


def clip(intervals: Intervals, start: int, end: int) -> Intervals:
    """Return the parts of the intervals from `start` up to `end`."""
    return [(max(a, start), min(b, end)) for a, b in intervals if max(a, start) < min(b, end)]


def subtract(intervals: Intervals, holes: Intervals) -> Intervals:
    """Return the parts of the intervals that lie in no hole."""
    left: Intervals = []
    index = 0
    for start, end in intervals:
        while index < len(holes) and holes[index][0] < end:
            hole_start, hole_end = holes[index]
            if hole_start > start:
                left.append((start, hole_start))
            start = max(start, hole_end)
            if hole_end > end:
                break
            index += 1
        if start < end:
            left.append((start, end))
    return left


def intersect(intervals: Intervals, others: Intervals) -> Intervals:
    """Return the times that lie in both sets of intervals."""
    return subtract(intervals, subtract(intervals, others))


def whole(intervals: Intervals, unit: int) -> Intervals:
    """Return the whole hours or days inside the intervals, as ranges of their numbers."""
    return union((-(-start // unit), end // unit) for start, end in intervals)
