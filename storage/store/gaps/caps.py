"""Finds repositories whose rows were cut off at a round number, as APIs and `LIMIT` do."""

import numpy as np

from storage.store.gaps.gap import Gap, Reason
from storage.store.gaps.rows import Table
from storage.store.gaps.silences import UNUSUAL, surprise_of_count

_USUAL_CAPS = [int(first * 10**power) for power in range(2, 8) for first in (1, 2, 2.5, 3, 5)]
_COINCIDENCE = 0.01
_COINCIDENCE_IF_LARGEST = 0.02  # any round number may be a cap, if no repository exceeds it


def capped(table: Table, found: list[Gap]) -> list[Gap]:
    """Return the time before or after the rows of each repository, or type of one, at a cap."""
    gaps: list[Gap] = []
    for name in (None, *table.types):
        rows = table.rows[table.rows.type == table.types.index(name)] if name else table.rows
        totals = np.bincount(rows.repo, rows.count, len(table.keys))
        done = {gap.key for gap in gaps if gap.only is None}
        for repo in np.flatnonzero(np.isin(totals, _caps(totals))).tolist():
            if table.keys[repo] in done:
                continue
            observed = table.observed_days(found, name or "")
            stream = rows[rows.repo == repo].stream(observed)
            for silence in stream.edges(UNUSUAL):
                gap = table.gap(repo, table.times(silence, observed), Reason.CAPPED, name)
                gaps.append(gap._replace(detail=f"exactly {totals[repo]:,.0f} rows"))
    return gaps


def _caps(totals: np.ndarray) -> list[int]:
    """Return the round numbers that more repositories have than their neighbours explain."""
    largest = int(totals.max())
    is_round = largest >= 100 and largest % (50 if largest < 1000 else 100) == 0
    is_round &= len(str(largest).rstrip("0")) <= 2
    caps = []
    for number in {*np.intersect1d(_USUAL_CAPS, totals).tolist(), *[largest] * is_round}:
        expected = ((totals > number / 2) & (totals <= 2 * number)).sum() / (1.5 * number)
        exactly = int((totals == number).sum())
        limit = _COINCIDENCE_IF_LARGEST if number == largest else _COINCIDENCE
        if surprise_of_count(exactly, expected) > -np.log(limit):
            caps.append(number)
    return caps
