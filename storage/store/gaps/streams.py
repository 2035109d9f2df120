"""Gaps in one type of a repository: a steady stream that stops dead, alone or with others."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from storage.store.gaps.gap import Gap, Reason
from storage.store.gaps.rows import OUTSIDE_TYPES, Table
from storage.store.gaps.silences import (
    LEAST_ACTIVE_DAYS,
    UNLIKELY,
    UNUSUAL,
    Silence,
    Stream,
    surprise_of_count,
)
from storage.store.intervals import DAY

# Maintainers can end these, so only a stop that many repositories share is a gap.
_MIXED_TYPES = ("IssuesEvent", "PullRequestEvent")
_TOGETHER_DAYS = 7
_LEAST_TOGETHER = {**dict.fromkeys(OUTSIDE_TYPES, 3), **dict.fromkeys(_MIXED_TYPES, 5)}


class _RepoStream(NamedTuple):
    repo: int
    stream: Stream
    observed: np.ndarray


def dead_streams(table: Table, found: list[Gap]) -> list[Gap]:
    """Return the stretches in which a steady stream of a repository is silent."""
    gaps = []
    for name in sorted(_LEAST_TOGETHER.keys() & set(table.types)):
        streams = list(_streams(table, found, name))
        stops = {
            repo: table.times(silence, observed)
            for repo, stream, observed in streams
            if (silence := stream.trailing())
        }
        starts = sorted(start // DAY for start, _ in stops.values())
        days = _shared_days(table, starts, _LEAST_TOGETHER[name])
        for each in streams:
            if name in OUTSIDE_TYPES:
                gaps += _pauses(table, each, name)
            if name in OUTSIDE_TYPES and each.repo in stops:
                gaps.append(table.gap(each.repo, stops[each.repo], Reason.STREAM_STOPS, name))
            else:
                gaps += _joining(table, each, name, days)
    return gaps


def _pauses(table: Table, each: _RepoStream, name: str) -> list[Gap]:
    """Return the stops that have ended. One that other types share was a real lull."""
    repo, stream, observed = each
    rows = table.by_repo[repo]
    gaps = []
    for silence in stream.inner():
        start, end = table.times(silence, observed)
        earlier = rows.between(2 * start - end, start)
        others = earlier.count[earlier.type != table.types.index(name)].sum()
        if rows.between(start, end).count.sum() >= others / 2:
            gaps.append(table.gap(repo, (start, end), Reason.STREAM_STOPS, name))
    return gaps


def _streams(table: Table, found: list[Gap], name: str) -> Iterator[_RepoStream]:
    own: dict[str | None, list[Gap]] = {None: []}
    for gap in found:
        own.setdefault(gap.key, []).append(gap)
    kind, shared = table.types.index(name), table.observed_days(own[None], name)
    for repo, rows in table.by_repo.items():
        is_kind = rows.type == kind
        if is_kind.sum() >= LEAST_ACTIVE_DAYS:
            more = own.get(table.keys[repo])
            observed = table.observed_days(own[None] + more, name) if more else shared
            yield _RepoStream(repo, rows[is_kind].stream(observed), observed)


def _shared_days(table: Table, stops: list[int], least: int) -> list[int]:
    """Return the days by which more streams stopped, within a week, than chance would bring."""
    span = (table.covered[-1][1] - table.covered[0][0]) / DAY
    days: list[int] = []
    for day in reversed(stops):
        together = sum(day - _TOGETHER_DAYS < other <= day for other in stops)
        expected = len(stops) * _TOGETHER_DAYS / span
        is_new = not days or day <= days[-1] - _TOGETHER_DAYS
        if is_new and together >= least and surprise_of_count(together, expected) >= UNLIKELY:
            days.append(day)
    return days[::-1]


def _joining(table: Table, each: _RepoStream, name: str, days: list[int]) -> list[Gap]:
    """Return the gap of a stream that fell silent with the others. That takes less evidence."""
    repo, stream, observed = each
    for day in days:
        start = int(observed.searchsorted(day))
        silence = Silence(start, stream.length, leading=False, trailing=True)
        if stream.events_in(start, stream.length) or stream.surprise(silence) < UNUSUAL:
            continue
        times = table.times(silence, observed)
        if name in _MIXED_TYPES and _pushes_stop(table, repo, times):
            break
        return [table.gap(repo, times, Reason.STREAMS_STOP, name)]
    return []


def _pushes_stop(table: Table, repo: int, times: tuple[int, int]) -> bool:
    """Say whether the repository's pushes stop too, which makes it a real stop."""
    if "PushEvent" not in table.types:
        return False
    return table.types.index("PushEvent") not in table.by_repo[repo].between(*times).type
