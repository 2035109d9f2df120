"""Finds the silences in a stream of events that its own past makes implausible.

Real activity is bursty, so no Poisson rate is assumed. A silence is compared with the stream's
longest recent pauses ("peaks over a threshold"): their excess over the next longest is taken as
exponential, with a scale that is itself uncertain, which gives a heavy (Lomax) tail.
A surprise is minus the natural logarithm of a chance.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

FAR_BEYOND_CHANCE = math.log(1e5)
UNLIKELY = math.log(1e3)  # enough where a second, separate sign points the same way
UNUSUAL = math.log(100)  # enough where that other sign is nearly proof

TOGETHER_DAYS = 7  # stops this close are at once, since a collection can take days
PAUSES_COMPARED = 60
LEAST_ACTIVE_DAYS = 10  # fewer say nothing of a stream's habits
LEAST_POOLED_DAYS = 4  # for the events of several repositories, which do not burst together
_STRAY_SHARE = 0.02  # of the events that a stretch should hold
_LONGEST_PAUSES = 15
_LONGEST_SILENCE_DAYS = 180  # more adds no surprise: over years, any rate may fade to nothing


def surprise_of_count(count: int, expected: float) -> float:
    """Return a lower bound on the surprise of so many independent coincidences, or more."""
    return math.lgamma(count + 1) - count * math.log(expected)


class Silence(NamedTuple):
    """The days from `start` up to `end`, as positions among the observed days."""

    start: int
    end: int
    leading: bool  # it reaches back to the first observed day
    trailing: bool  # it lasts to the last one


@dataclass(frozen=True)
class Stream:
    """Events by day. Days that were not observed are skipped, so they lengthen no pause."""

    active: np.ndarray  # [active days]: ascending positions among the observed days
    counts: np.ndarray  # [active days]
    length: int  # observed days
    least_days: int  # active ones that must precede a silence for it to be judged

    @classmethod
    def of(
        cls,
        days: np.ndarray,
        counts: np.ndarray,
        observed: np.ndarray,
        least_days: int = LEAST_ACTIVE_DAYS,
    ) -> "Stream":
        """Sum counts by day number, over the ascending day numbers that were `observed`."""
        positions = observed.searchsorted(days)
        seen = positions < len(observed)
        seen[seen] = observed[positions[seen]] == days[seen]
        active, which = np.unique(positions[seen], return_inverse=True)
        return cls(active, np.bincount(which, counts[seen], len(active)), len(observed), least_days)

    @cached_property
    def reversed(self) -> "Stream":
        """Return the stream with time running backwards, so that a beginning becomes an end."""
        return replace(self, active=self.length - 1 - self.active[::-1], counts=self.counts[::-1])

    def surprise(self, silence: Silence) -> float:
        """Return how surprising the silence is, from the less surprised of its sides."""
        start, end, leading, trailing = silence
        sides = [] if leading else [self._surprise_of_stop(start, end)]
        if not trailing:
            sides.append(self.reversed._surprise_of_stop(self.length - end, self.length - start))
        return min(sides, default=0.0)

    def trailing(self, surprise: float = FAR_BEYOND_CHANCE, strays: float = 0) -> Silence | None:
        """Return the silence at the end, if it is this surprising.

        It may hold one stray event, or the share `strays` of those that were due.
        """
        for index in np.flatnonzero(self._is_long).tolist():
            if index < len(self.active) - LEAST_ACTIVE_DAYS:
                continue
            start = int(self.active[index]) + 1
            since = int(self.active[max(index - PAUSES_COMPARED, 0)])
            due = self.events_in(since, start) / (start - since) * (self.length - start)
            is_dead = self.events_in(start, self.length) <= max(1, strays * due)
            if not is_dead or self._surprise_of_stop(start, self.length) < surprise:
                continue
            if self.silence_from(start)[1] >= UNLIKELY:  # or else the next event is no stray
                return Silence(start, self.length, leading=False, trailing=True)
        return None

    def at_the_ends(self) -> list[Silence]:
        """Return the leading and trailing silences of a pooled stream, which may hold strays."""
        first, last = (each.trailing(strays=_STRAY_SHARE) for each in (self.reversed, self))
        first = first and Silence(0, self.length - first.start, leading=True, trailing=False)
        return [silence for silence in (first, last) if silence]

    def with_inner(self, outer: list[Silence]) -> list[Silence]:
        """Add the other silences that are far beyond chance, judged from both their sides.

        One that ended too lately to have a later side is judged by the earlier alone.
        """
        is_late = np.arange(len(self.active) - 1) >= len(self.active) - LEAST_ACTIVE_DAYS
        is_long = self._is_long[:-1] & (is_late | self.reversed._is_long[-2::-1])
        # Any of the pauses could have been the long one, so each needs more surprise.
        least, least_if_late = FAR_BEYOND_CHANCE + np.log1p([len(self.active), LEAST_ACTIVE_DAYS])
        found = list(outer)
        for index in np.flatnonzero(is_long).tolist():
            silence, surprise = self.silence_from(self._days[index] + 1)
            is_gap = (is_late[index] and surprise >= least_if_late) or (
                surprise >= least and self.surprise(silence) >= least
            )
            if is_gap and not any(each.start <= silence.start < each.end for each in outer):
                found.append(silence)
        return found

    def silence_from(self, start: int) -> tuple[Silence, float]:
        """Return the silence from a position to the next event, and its surprise to the past."""
        following = bisect_left(self._days, start)
        end = self._days[following] if following < len(self._days) else self.length
        silence = Silence(start, end, leading=False, trailing=end == self.length)
        return silence, self._surprise_of_stop(start, end)

    def reaches(self, silence: Silence) -> bool:
        """Say whether the stream runs up to the silence, and did not stop before or begin after."""
        start, end, leading, _ = silence
        stream, edge = (self.reversed, self.length - end) if leading else (self, start)
        earlier = bisect_left(stream._days, edge)
        if not earlier:
            return False
        stop = stream._days[earlier - 1] + 1
        return edge - stop <= TOGETHER_DAYS or stream._surprise_of_stop(stop, edge) < UNLIKELY

    def edges(self, surprise: float) -> list[Silence]:
        """Return the silences before the first event and after the last, if this surprising.

        They are judged on the mean rate alone, so this is for streams already known to be cut.
        """
        if not len(self.active):
            return []
        first, end = int(self.active[0]), int(self.active[-1]) + 1
        both = Silence(0, first, True, False), Silence(end, self.length, False, True)
        events = self.counts.sum()
        return [
            silence
            for silence in both
            if events * math.log1p((silence.end - silence.start) / (end - first)) >= surprise
        ]

    def events_in(self, start: int, end: int) -> int:
        """Return the number of events from one position up to another."""
        first, last = bisect_left(self._days, start), bisect_left(self._days, end)
        return int(self._events_before[last] - self._events_before[first])

    @cached_property
    def _days(self) -> list[int]:
        """`active` as a list. A few dozen days are judged at a time, too few for numpy to pay."""
        return self.active.tolist()

    @cached_property
    def _pauses(self) -> list[int]:
        return np.diff(self.active).tolist()

    @cached_property
    def _events_before(self) -> list[float]:
        return [0.0, *self.counts.cumsum().tolist()]

    @cached_property
    def _is_long(self) -> np.ndarray:
        """[active days]: whether the next pause is worth judging. This only saves time."""
        pauses = np.append(self.active[1:], self.length) - self.active
        is_long, back = np.zeros(len(pauses), bool), self.least_days // 2
        is_long[back:] = (
            pauses[back:].clip(max=_LONGEST_SILENCE_DAYS)
            >= self.active[back:] - self.active[:-back]
        )
        return is_long

    def _surprise_of_stop(self, start: int, end: int) -> float:
        """Judge the longest run of empty days in a stretch by the pauses before the stretch."""
        days = self._days
        first, last = bisect_left(days, start), bisect_left(days, end)
        if first < self.least_days:
            return 0.0
        silence = max(b - a for a, b in pairwise([start - 1, *days[first:last], end]))
        since = max(first - PAUSES_COMPARED, 0)
        # The wait from the last event to the stretch is a pause too, and shows an earlier stop.
        pauses = sorted([*self._pauses[since : first - 1], start - days[first - 1]])
        longest = min(_LONGEST_PAUSES, len(pauses) - 1)
        threshold = pauses[-longest - 1]
        scale = max(
            sum(pauses[-longest:]) / longest - threshold,
            (start - days[since]) / self.events_in(days[since], start),  # as for a Poisson stream
            threshold / 4,  # pauses that are all alike, such as weekends, have holidays too
        )
        excess = max(min(silence, _LONGEST_SILENCE_DAYS) - threshold, 0)
        return math.log(len(pauses) / longest) + longest * math.log1p(excess / longest / scale)
