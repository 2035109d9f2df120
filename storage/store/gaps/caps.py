"""Finds repositories whose rows were cut off at a round number, as APIs and `LIMIT` do."""

import numpy as np

from storage.store.gaps.gap import Gap, Reason
from storage.store.gaps.rows import Table
from storage.store.gaps.silences import UNLIKELY, UNUSUAL, surprise_of_count

_USUAL_CAPS = [int(first * 10**power) for power in range(2, 8) for first in (1, 2, 2.5, 3, 5)]


def capped(table: Table, found: list[Gap]) -> list[Gap]:
    """Return the time before or after the rows of each repository, or type of one, at a cap."""
    gaps: list[Gap] = []
    for name in (None, *table.types):
        rows = table.rows[table.rows.type == table.types.index(name)] if name else table.rows
        totals = np.bincount(rows.repo, rows.count, len(table.keys))
        done = {gap.key for gap in gaps if gap.only is None}
        for repo in np.flatnonzero(
            np.isin(totals, _caps(totals, len(table.types) if name else 1))
        ).tolist():
            if table.keys[repo] in done:
                continue
            observed = table.observed_days(found, name or "")
            stream = rows[rows.repo == repo].stream(observed)
            for silence in stream.edges(UNLIKELY):
                gap = table.gap(repo, table.times(silence, observed), Reason.CAPPED, name)
                gaps.append(gap._replace(detail=f"exactly {totals[repo]:,.0f} rows"))
    return gaps


def _caps(totals: np.ndarray, tries: int) -> list[int]:
    """Return the round numbers that more repositories have than their neighbours explain.

    `tries` is the number of such sets of totals, each of which may hold a coincidence.
    """
    numbers = set(np.intersect1d(_USUAL_CAPS, totals).tolist())
    # Less usual round numbers count only if no repository exceeds them.
    largest = int(totals.max())
    if largest >= 100 and largest % 50 == 0 and len(str(largest).rstrip("0")) <= 2:
        numbers.add(largest)
    caps = []
    for number in numbers:
        expected = ((totals > number / 2) & (totals <= 2 * number)).sum() / (1.5 * number)
        if surprise_of_count(int((totals == number).sum()), expected * tries) >= UNUSUAL:
            caps.append(number)
    return caps
