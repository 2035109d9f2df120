"""Thin hours and collapsed types in the archive, from its counts before any filter."""

import numpy as np
import polars as pl

from storage.store.gaps.declines import declines
from storage.store.gaps.empty_days import runs
from storage.store.gaps.gap import Gap, within
from storage.store.gaps.known import COLLAPSES
from storage.store.intervals import (
    DAY_MICROS,
    HOUR_MICROS,
    LATEST,
    Intervals,
    subtract,
    union,
    whole,
)

_THIN = 1 / 16  # of the median hour, which is well under the quietest hour of a weekend night
_THIN_LOSS = 200  # events that a run of thin hours must lack
_NEARBY_HOURS = 29 * 24
_LEAST_STARS = 0.02  # for each push; samples from healthy years have several times that
_FULL_STARS = 5_000  # an hour: a source with these does not share the archive's lasting collapse


def archive_gaps(volume: pl.DataFrame, judged: Intervals, covered: Intervals) -> list[Gap]:
    """Return the archive's gaps.

    `volume` has hour numbers, types and counts, and speaks only for the `judged` hours.
    """
    hours = _Hours(volume, judged)
    found = hours.thin(hours.total, None)
    hours.leave_out(found)
    known = [gap for collapse in COLLAPSES for gap in hours.unless_full(collapse.gap())]
    hours.leave_out([gap for gap in known if gap.types == "all"])
    found += hours.declined(hours.total, None)
    hours.leave_out(found)
    for name, counts in hours.by_type.items():
        found += hours.thin(counts, name) + hours.declined(counts, name)
    return within(known, covered) + within(found + hours.starless(), judged)


class _Hours:
    """Counts for every hour of a run of whole days, and which of the hours can be trusted."""

    def __init__(self, volume: pl.DataFrame, covered: Intervals) -> None:
        observed = whole(covered, HOUR_MICROS)
        self.first = observed[0][0] // 24 * 24 if observed else 0
        size = -(-(observed[-1][1] - self.first) // 24) * 24 if observed else 0
        self.trusted = np.zeros(size, dtype=bool)
        for start, end in observed:
            self.trusted[start - self.first : end - self.first] = True
        judged = volume.filter(pl.col("hour").is_in(np.flatnonzero(self.trusted) + self.first))
        self.by_type: dict[str, np.ndarray] = {}
        for (name,), rows in sorted(judged.partition_by("type", as_dict=True).items()):
            self.by_type[name] = np.zeros(size)
            self.by_type[name][rows["hour"].to_numpy() - self.first] = rows["count"].to_numpy()
        self.total = sum(self.by_type.values(), np.zeros(size))

    def leave_out(self, gaps: list[Gap]) -> None:
        """Stop trusting the hours in these gaps."""
        for gap in gaps:
            start, end = (max(time // HOUR_MICROS - self.first, 0) for time in (gap.start, gap.end))
            self.trusted[start:end] = False

    def thin(self, counts: np.ndarray, name: str | None) -> list[Gap]:
        """Return the runs of hours that hold far fewer events than the hours around them."""
        series = pl.Series(np.where(self.trusted, counts, np.nan), nan_to_null=True)
        nearby = series.rolling_median(_NEARBY_HOURS, min_samples=3, center=True)
        usual = nearby.fill_null(0).to_numpy()
        return [
            Gap(self._time(start), self._time(end), "collapsed" if name else "thin", name)
            for start, end in runs(self.trusted & (counts < _THIN * usual))
            if usual[start:end].sum() >= _THIN_LOSS
        ]

    def declined(self, counts: np.ndarray, name: str | None) -> list[Gap]:
        """Return the days on which one type, or all events, fell far below their past."""
        days, own = self._daily(counts)
        if name is None:
            return self._day_gaps(days, declines(own, np.ones(len(own)), 4), "thin", None)
        others = self._daily(self.total - counts)[1]
        return self._day_gaps(days, declines(own, others, 2), "collapsed", name)

    def starless(self) -> list[Gap]:
        """Return the days with too few stars for the pushes, which needs no healthy past."""
        (days, stars), (_, pushes) = (self._daily(self._of(t)) for t in ("WatchEvent", "PushEvent"))
        # Capped, since a flood of pushes does not make a healthy number of stars too few.
        due = np.minimum(_LEAST_STARS * pushes, 24 * _FULL_STARS / 4)
        short = pl.Series(due - stars).rolling_median(29, min_samples=1, center=True).to_numpy()
        lacking = [
            (start, end)
            for start, end in runs(short > 0)
            if (due - stars)[start:end].sum() > 3 * np.sqrt(due[start:end].sum())
        ]
        return self._day_gaps(days, lacking, "collapsed", "WatchEvent")

    def unless_full(self, known: Gap) -> list[Gap]:
        """Return a known collapse. One that still lasts spares days that have all their stars."""
        if known.end != LATEST:
            return [known]
        days, stars = self._daily(self._of("WatchEvent"))
        full = days[stars >= 24 * _FULL_STARS].tolist()
        lifted = union((self._time(24 * day), self._time(24 * day) + DAY_MICROS) for day in full)
        return [known._replace(start=a, end=b) for a, b in subtract([known[:2]], lifted)]

    def _of(self, name: str) -> np.ndarray:
        return self.by_type.get(name, np.zeros(len(self.total)))

    def _daily(self, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the days that are at least half trusted, and their counts scaled to 24 hours."""
        hours = self.trusted.reshape(-1, 24).sum(1)
        days = np.flatnonzero(hours >= 12)
        return days, (counts * self.trusted).reshape(-1, 24).sum(1)[days] * 24 / hours[days]

    def _day_gaps(
        self, days: np.ndarray, positions: Intervals, reason: str, name: str | None
    ) -> list[Gap]:
        """Turn positions among the days into gaps, each lasting until the next judged day."""
        starts = [*(self._time(24 * day) for day in days.tolist()), LATEST]
        return [Gap(starts[start], starts[end], reason, name) for start, end in union(positions)]

    def _time(self, position: int) -> int:
        return (self.first + position) * HOUR_MICROS
