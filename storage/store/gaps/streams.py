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
from storage.store.intervals import DAY_MICROS, Intervals, intersect

# Maintainers can end these, so only a stop that many repositories share is a gap.
_MIXED_TYPES = ("IssuesEvent", "PullRequestEvent")
_COMPARED_DAYS = 180  # on each side of a stop
_GOES_ON = 0.5  # of its earlier events, for a type that has not faded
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
        dead = {each.repo: _dead_times(table, each, name) for each in streams}
        starts = sorted(times[-1][0] // DAY_MICROS for times in dead.values() if times)
        days = _shared_days(table, starts, _LEAST_TOGETHER[name])
        for each in streams:
            own = dead[each.repo] if name in OUTSIDE_TYPES else []
            gaps += [table.gap(each.repo, times, Reason.STREAM_STOPS, name) for times in own]
            gaps += [
                gap for gap in _joining(table, each, name, days) if not intersect(own, [gap[:2]])
            ]
    return gaps


def _dead_times(table: Table, each: _RepoStream, name: str) -> Intervals:
    last = each.stream.trailing()
    return sorted(
        table.times(silence, each.observed)
        for silence in each.stream.with_inner([last] if last else [])
        if name in _MIXED_TYPES or _goes_on(table, each, name, silence)
    )


def _goes_on(table: Table, each: _RepoStream, name: str, silence: Silence) -> bool:
    """Say whether the repository otherwise goes on during a stream's silence.

    Where the other types fade too, the project has ended or paused. Comments follow the work, so
    stars and forks do not show that they should have gone on.
    """
    start, end = table.times(silence, each.observed)
    length = min(end - start, _COMPARED_DAYS * DAY_MICROS)
    earlier, later = (
        np.bincount(rows.type, rows.count, len(table.types))
        for since in (start - length, start)
        for rows in [table.by_repo[each.repo].between(since, since + length)]
    )
    unrelated = OUTSIDE_TYPES if name == "IssueCommentEvent" else (name,)
    others = (earlier > 0) & ~np.isin(table.types, unrelated)
    return not others.any() or bool((later[others] >= _GOES_ON * earlier[others]).any())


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
    span = (table.covered[-1][1] - table.covered[0][0]) / DAY_MICROS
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
        silence, surprise = stream.silence_from(int(observed.searchsorted(day)))
        if surprise < (UNUSUAL if silence.trailing else UNLIKELY):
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
