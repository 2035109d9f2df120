"""Finds repositories whose rows were cut off at a round number, as APIs and `LIMIT` do."""

import numpy as np

from storage.store.gaps.gap import Gap, Reason
from storage.store.gaps.rows import OTHERS, Table
from storage.store.gaps.silences import UNLIKELY, UNUSUAL, surprise_of_count

_USUAL_CAPS = [int(first * 10**power) for power in range(2, 8) for first in (1, 2, 2.5, 3, 5)]


def capped(table: Table, found: list[Gap]) -> list[Gap]:
    """Return the time before or after the rows of each repository, or type of one, at a cap."""
    gaps: list[Gap] = []
    by_type = np.zeros((len(table.keys), len(table.types)), np.int64)
    np.add.at(by_type, (table.rows.repo, table.rows.type), table.rows.count)
    for totals, names in ((by_type.sum(1, keepdims=True), [None]), (by_type, table.types)):
        for repo, kind in np.argwhere(np.isin(totals, _caps(totals))).tolist():
            if table.keys[repo] == OTHERS:
                continue
            rows, name = table.by_repo[repo], names[kind]
            own = [gap for gap in gaps if gap.key == table.keys[repo]]
            observed = table.observed_days(found + own, name or "")
            stream = (rows[rows.type == kind] if name else rows).stream(observed)
            for silence in stream.edges(UNLIKELY):
                gap = table.gap(repo, table.times(silence, observed), Reason.CAPPED, name)
                gaps.append(gap._replace(detail=f"exactly {totals[repo, kind]:,} rows"))
    return gaps


def _caps(totals: np.ndarray) -> list[int]:
    """Return the round numbers that are too common among totals of shape [repositories, types]."""
    numbers = set(np.intersect1d(_USUAL_CAPS, totals).tolist())
    # Less usual round numbers count only if no repository exceeds them.
    for largest in totals.max(axis=0).tolist():
        if largest >= 100 and largest % 50 == 0 and len(str(largest).rstrip("0")) <= 2:
            numbers.add(largest)
    caps = []
    for number in numbers:
        expected = ((totals > number / 2) & (totals <= 2 * number)).sum() / (1.5 * number)
        if surprise_of_count(int((totals == number).sum()), expected) >= UNUSUAL:
            caps.append(number)
    return caps
