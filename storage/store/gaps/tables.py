"""Finds all the gaps of a table, the widest first, so that each is explained once."""

from collections.abc import Collection

import numpy as np

from storage.store.gaps.across import table_edges, type_gaps
from storage.store.gaps.caps import capped
from storage.store.gaps.empty_days import empty_days
from storage.store.gaps.gap import Gap, Reason, holes, within
from storage.store.gaps.repos import abrupt_ends, pauses
from storage.store.gaps.rows import Table
from storage.store.gaps.streams import dead_streams
from storage.store.intervals import DAY_MICROS, subtract


def table_gaps(table: Table, inherited: list[Gap], stated_edges: Collection[int]) -> list[Gap]:
    """Return the table's gaps, with those that it `inherited` from the archive.

    `stated_edges` are the times at which the user said that the table begins or ends. A silence of
    the whole table that reaches one is real, and is no evidence against any part of it either.
    """
    if not len(table.rows):
        return within(inherited, table.covered)
    whole = _of_the_whole(table)
    start, end = table.covered[0][0], table.covered[-1][1]
    rims = [
        (start, int(table.rows.day.min()) * DAY_MICROS),
        (int(table.rows.day.max() + 1) * DAY_MICROS, end),
    ]
    real = [
        gap
        for gap in [*whole, *(Gap(*rim, Reason.EMPTY_DAYS) for rim in rims if rim[0] < rim[1])]
        if gap.start in stated_edges or gap.end in stated_edges
    ]
    found = inherited + whole + real
    found += type_gaps(table, found)
    caps = capped(table, found)
    cut_short = {gap.key for gap in caps if gap.ends_repo}
    found += caps + [gap for gap in abrupt_ends(table, found) if gap.key not in cut_short]
    found += pauses(table, found)
    found += dead_streams(table, found)
    return within([gap for gap in found if gap not in real], table.covered)


def _of_the_whole(table: Table) -> list[Gap]:
    edges = table_edges(table)
    days, which = np.unique(table.rows.day, return_inverse=True)
    volume = dict(zip(days.tolist(), np.bincount(which, table.rows.count).tolist(), strict=True))
    return edges + empty_days(volume, subtract(table.covered, holes(edges, "")))
