"""Gaps that a table has across its repositories: stray rows, and types that end or begin."""

import numpy as np

from storage.store.gaps.gap import Gap, Reason
from storage.store.gaps.rows import OTHERS, Rows, Table
from storage.store.gaps.silences import PAUSES_COMPARED, TOGETHER_DAYS, UNLIKELY, UNUSUAL, Silence
from storage.store.intervals import DAY_MICROS, moment

_ROWS_NAMED = 3
_DAYS_GOING_ON = 5  # with rows, on which a repository cannot be passed over as a stray


def table_edges(table: Table) -> list[Gap]:
    """Return the stretches before and after the bulk of a table, which hold only stray rows."""
    observed = table.observed_days([])
    gaps = []
    for silence in table.rows.stream(observed).at_the_ends():
        start, end = table.times(silence, observed)
        strays = table.rows.between(start, end)
        if not _is_outside(table, strays, silence, observed):
            continue
        if len(strays):
            gaps.append(Gap(start, end, Reason.STRAY_ROWS, detail=_named(table, strays)))
        elif silence.trailing:
            gaps.append(Gap(start, end, Reason.TABLE_ENDS))
    return gaps


def _is_outside(table: Table, strays: Rows, silence: Silence, observed: np.ndarray) -> bool:
    """Say whether a silence with these rows in it lies outside the table's real period."""
    # Such a row is all that makes the table seem to reach so far.
    if set(strays.day.tolist()) == {observed[0 if silence.leading else -1]}:
        return True
    repo_days = np.unique([strays.repo, strays.day], axis=1)
    for repo in np.flatnonzero(np.bincount(repo_days[0]) >= _DAYS_GOING_ON):
        if table.rows[table.rows.repo == repo].stream(observed).surprise(silence) < UNUSUAL:
            return False  # a quiet repository that was observed for longer than the busy ones
    own = table.rows[np.isin(table.rows.repo, strays.repo)]
    return own.users_stream(observed).surprise(silence) >= UNLIKELY or _is_shared(
        table, table.rows, silence, observed
    )


def type_gaps(table: Table, found: list[Gap]) -> list[Gap]:
    """Return the stretches in which a type is missing from repositories that otherwise go on."""
    gaps = []
    for number, name in enumerate(table.types):
        observed = table.observed_days(found, name)
        rows = table.rows[table.rows.type == number]
        stream = rows.stream(observed)
        for silence in stream.with_inner(stream.at_the_ends()):
            start, end = table.times(silence, observed)
            going_on = np.isin(rows.repo, table.rows.between(start, end).repo)
            if _is_shared(table, rows[going_on], silence, observed):
                reason = Reason.TYPE_ENDS if silence.trailing else Reason.TYPE_PAUSES
                gaps.append(
                    Gap(start, end, Reason.TYPE_BEGINS if silence.leading else reason, name)
                )
    return gaps + _joining(table, found + gaps, gaps)


def _joining(table: Table, found: list[Gap], shared: list[Gap]) -> list[Gap]:
    """Return the gaps of thinner types that are missing with another. That takes less evidence."""
    gaps: list[Gap] = []
    for number, name in enumerate(table.types):
        for gap in shared:
            observed = table.observed_days(found + gaps, name)
            start, end = observed.searchsorted([gap.start // DAY_MICROS, gap.end / DAY_MICROS])
            silence = Silence(int(start), int(end), start == 0, end == len(observed))
            stream = table.rows[table.rows.type == number].stream(observed)
            is_missing = end - start > TOGETHER_DAYS and not stream.events_in(start, end)
            if is_missing and stream.surprise(silence) >= UNUSUAL and stream.reaches(silence):
                gaps.append(gap._replace(only=name))
    return gaps


def _is_shared(table: Table, rows: Rows, silence: Silence, observed: np.ndarray) -> bool:
    """Say whether the silence stays unlikely without any one repository, which may truly stop.

    The others must fall silent at the same time. Repositories that stop one by one have real stops.
    """
    start, end = table.times(silence, observed)
    distance = np.maximum(start // DAY_MICROS - rows.day, rows.day - end // DAY_MICROS + 1)
    outside = np.flatnonzero(distance > 0)
    if not len(outside):
        return False
    nearest = rows.repo[outside[np.argsort(distance[outside], kind="stable")[:PAUSES_COMPARED]]]
    suspects = {nearest[0], *np.argsort(-np.bincount(nearest), kind="stable")[:2]}
    others = (
        rows[rows.repo != repo].stream(observed) for repo in suspects if table.keys[repo] != OTHERS
    )
    return all(each.surprise(silence) >= UNLIKELY and each.reaches(silence) for each in others)


def _named(table: Table, rows: Rows) -> str:
    first = rows[np.argsort(rows.day, kind="stable")[:_ROWS_NAMED]]
    names = [
        f"{table.types[kind]} of {table.names[repo]} on {moment(int(day) * DAY_MICROS):%Y-%m-%d}"
        for repo, kind, day in zip(first.repo, first.type, first.day, strict=True)
    ]
    more = rows.count.sum() - len(first)
    return ", ".join(names) + (f" and {more:,} more" if more else "")
