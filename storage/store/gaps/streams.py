"""Gaps in one type of a repository: a steady stream that stops dead, alone or with others."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from storage.store.gaps.gap import Gap, Reason
from storage.store.gaps.rows import OUTSIDE_TYPES, Table
from storage.store.gaps.silences import (
    LEAST_ACTIVE_DAYS,
    TOGETHER_DAYS,
    UNLIKELY,
    UNUSUAL,
    Silence,
    Stream,
    surprise_of_count,
)
from storage.store.intervals import DAY_MICROS, Intervals, intersect

# Maintainers can end these, so only a stop that many repositories share is a gap.
_WORK_TYPES = ("PushEvent", "IssuesEvent", "PullRequestEvent")
_COMPARED_DAYS = 180  # on each side of a stop
_GOES_ON = 0.5  # of its earlier events, for a type that has not faded
_LEAST_TOGETHER = {**dict.fromkeys(OUTSIDE_TYPES, 3), "IssuesEvent": 5, "PullRequestEvent": 5}
# Fewer will do, and pushes count too, if nearly all the streams that were running stop.
_LEAST_OF_NEARLY_ALL, _NEARLY_ALL = 3, 0.8
_RUNNING_DAYS = 28
_ODD = math.log(10)  # enough for a stream that was running until the week in which the others stop


class _RepoStream(NamedTuple):
    repo: int
    stream: Stream
    observed: np.ndarray


def dead_streams(table: Table, found: list[Gap]) -> list[Gap]:
    """Return the stretches in which a steady stream of a repository is silent."""
    gaps: list[Gap] = []
    for name in (name for name in (*_WORK_TYPES, *OUTSIDE_TYPES) if name in table.types):
        streams = list(_streams(table, found, name))
        dead = {each.repo: _dead_times(table, each, name) for each in streams}
        starts = sorted(times[-1][0] // DAY_MICROS for times in dead.values() if times)
        days = _shared_days(table, streams, name, starts)
        lack_pushes = {gap.key for gap in found + gaps if gap.only == "PushEvent"}
        for each in streams:
            own = dead[each.repo] if name in OUTSIDE_TYPES else []
            gaps += [table.gap(each.repo, times, Reason.STREAM_STOPS, name) for times in own]
            times = _joining(table, each, days)
            if not times or intersect(own, [times]):
                continue
            is_explained = table.keys[each.repo] in lack_pushes
            if is_explained or not _is_real_stop(table, each.repo, name, times):
                gaps.append(table.gap(each.repo, times, Reason.STREAMS_STOP, name))
    return gaps


def _dead_times(table: Table, each: _RepoStream, name: str) -> Intervals:
    last = each.stream.trailing()
    return sorted(
        table.times(silence, each.observed)
        for silence in each.stream.with_inner([last] if last else [])
        if name in _WORK_TYPES or _goes_on(table, each, name, silence)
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


def _shared_days(
    table: Table, streams: list[_RepoStream], name: str, stops: list[int]
) -> list[int]:
    """Return the days by which more streams stopped, within a week, than chance would bring."""
    span = (table.covered[-1][1] - table.covered[0][0]) / DAY_MICROS
    days: list[int] = []
    for day in reversed(stops):
        together = sum(day - TOGETHER_DAYS < other <= day for other in stops)
        expected = len(stops) * TOGETHER_DAYS / span
        is_new = not days or day <= days[-1] - TOGETHER_DAYS
        if not is_new or surprise_of_count(together, expected) < UNLIKELY:
            continue
        if together >= _LEAST_TOGETHER.get(name, math.inf) or (
            together >= _LEAST_OF_NEARLY_ALL and _share_stopping(streams, day) >= _NEARLY_ALL
        ):
            days.append(day)
    return days[::-1]


def _share_stopping(streams: list[_RepoStream], day: int) -> float:
    """Return the share of the streams running before a day that are silent after it."""
    stopping = []
    for _, stream, observed in streams:
        since, start, end = observed.searchsorted([day - _RUNNING_DAYS, day, day + _RUNNING_DAYS])
        if stream.events_in(since, start) and start < end:
            stopping.append(not stream.events_in(start, end))
    return float(np.mean(stopping)) if stopping else 0.0


def _joining(table: Table, each: _RepoStream, days: list[int]) -> tuple[int, int] | None:
    """Return the times of a silence that began with the others'. That takes less evidence."""
    _, stream, observed = each
    for day in days:
        week, start = observed.searchsorted([day - TOGETHER_DAYS, day]).tolist()
        silence, surprise = stream.silence_from(start)
        if_trailing = _ODD if stream.events_in(week, start) else UNUSUAL
        if surprise >= (if_trailing if silence.trailing else UNLIKELY):
            return table.times(silence, observed)
    return None


def _is_real_stop(table: Table, repo: int, name: str, times: tuple[int, int]) -> bool:
    """Say whether work that stops along with other repositories' has really ended.

    Pushes have if no user goes on, as in a table of pushes. Other work has if pushes stop too.
    """
    if name not in _WORK_TYPES or "PushEvent" not in table.types:
        return False
    later = table.by_repo[repo].between(*times)
    if name == "PushEvent":
        return not later.from_users.any()
    return table.types.index("PushEvent") not in later.type
