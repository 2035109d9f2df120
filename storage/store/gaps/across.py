"""Gaps that a table has across its repositories: stray rows, and types that end or begin."""

import numpy as np

from storage.store.gaps.gap import Gap, Reason
from storage.store.gaps.rows import OTHERS, Rows, Table
from storage.store.gaps.silences import PAUSES_COMPARED, UNLIKELY, Silence
from storage.store.intervals import DAY_MICROS, moment

_ROWS_NAMED = 3


def table_edges(table: Table) -> list[Gap]:
    """Return the stretches before and after the bulk of a table, which hold only stray rows."""
    observed = table.observed_days([])
    gaps = []
    for silence in table.rows.stream(observed).at_the_ends():
        start, end = table.times(silence, observed)
        strays = table.rows.between(start, end)
        # Such a row is all that makes the table seem to reach so far.
        is_lone = set(strays.day.tolist()) == {observed[0 if silence.leading else -1]}
        if not (is_lone or _is_shared(table, table.rows, silence, observed)):
            continue
        if len(strays):
            gaps.append(Gap(start, end, Reason.STRAY_ROWS, detail=_named(table, strays)))
        elif silence.trailing:
            gaps.append(Gap(start, end, Reason.TABLE_ENDS))
    return gaps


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
    return gaps


def _is_shared(table: Table, rows: Rows, silence: Silence, observed: np.ndarray) -> bool:
    """Say whether the silence stays unlikely without any one repository, which may truly stop."""
    start, end = table.times(silence, observed)
    distance = np.maximum(start // DAY_MICROS - rows.day, rows.day - end // DAY_MICROS + 1)
    outside = np.flatnonzero(distance > 0)
    if not len(outside):
        return False
    nearest = rows.repo[outside[np.argsort(distance[outside], kind="stable")[:PAUSES_COMPARED]]]
    suspects = {nearest[0], *np.argsort(-np.bincount(nearest), kind="stable")[:2]}
    return all(
        rows[rows.repo != repo].stream(observed).surprise(silence) >= UNLIKELY
        for repo in suspects
        if table.keys[repo] != OTHERS
    )


def _named(table: Table, rows: Rows) -> str:
    first = rows[np.argsort(rows.day, kind="stable")[:_ROWS_NAMED]]
    names = [
        f"{table.types[kind]} of {table.names[repo]} on {moment(int(day) * DAY_MICROS):%Y-%m-%d}"
        for repo, kind, day in zip(first.repo, first.type, first.day, strict=True)
    ]
    more = rows.count.sum() - len(first)
    return ", ".join(names) + (f" and {more:,} more" if more else "")
