"""Finds all the gaps of a table, the widest first, so that each is explained once."""

from collections.abc import Collection

import numpy as np

from storage.store.gaps.across import table_edges, type_gaps
from storage.store.gaps.caps import capped
from storage.store.gaps.empty_days import empty_days
from storage.store.gaps.gap import Gap, holes, within
from storage.store.gaps.repos import abrupt_ends
from storage.store.gaps.rows import Table
from storage.store.gaps.streams import dead_streams
from storage.store.intervals import subtract


def table_gaps(table: Table, inherited: list[Gap], stated_edges: Collection[int]) -> list[Gap]:
    """Return the table's gaps, with those that it `inherited` from the archive.

    `stated_edges` are the times at which the user said that the table begins or ends. No gap of
    the whole table may reach one.
    """

    def undisputed(gaps: list[Gap]) -> list[Gap]:
        return [
            gap for gap in gaps if gap.start not in stated_edges and gap.end not in stated_edges
        ]

    found = within(inherited, table.covered)
    if not len(table.rows):
        return found
    edges = undisputed(table_edges(table))
    days, which = np.unique(table.rows.day, return_inverse=True)
    volume = dict(zip(days.tolist(), np.bincount(which, table.rows.count).tolist(), strict=True))
    found += edges + undisputed(empty_days(volume, subtract(table.covered, holes(edges, ""))))
    found += type_gaps(table, found)

    caps = capped(table, found)
    cut_short = {gap.key for gap in caps if gap.ends_repo}
    ends = [gap for gap in abrupt_ends(table, found) if gap.key not in cut_short]
    found += caps + (ends if len(table.keys) > 1 else undisputed(ends))
    streams = dead_streams(table, found)
    if len(table.keys) == 1 and ends != undisputed(ends):
        streams = undisputed(streams)
    return within(found + streams, table.covered)
