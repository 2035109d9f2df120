import numpy as np
import pytest
import torch

from models.counts.daily import EVENTS, DailyCounts
from models.counts.features import Windows, describe
from models.history.vocabulary import DAY_SECONDS, N_TYPES
from tests.models.histories import T0, history_of, poisson_events

COVERED = {"Push": [(3.5, 40), (52.25, 500)], "Watch": [(-9, 20), (30, 440)]}
EVENTS_TABLE = poisson_events([4, 0.05, 1], 500)


def test_sums_and_observed_days_match_a_plain_count():
    history, rng = history_of(EVENTS_TABLE, 500, COVERED), np.random.default_rng(0)
    repo, kind = rng.integers(3, size=200), rng.integers(N_TYPES - 3, N_TYPES, size=200)
    edges = T0 // DAY_SECONDS + np.sort(rng.integers(-20, 520, size=(200, 2)))
    start, end = edges.T * DAY_SECONDS
    plain = [
        ((history.repo == r) & (history.type == k) & (history.time >= a) & (history.time < b)).sum()
        for r, k, a, b in zip(repo, kind, start, end, strict=True)
    ]
    seconds = history.observed.between(repo, start, end)[np.arange(200), kind]
    counts = DailyCounts.of(history)
    assert counts.sums(repo, kind, edges)[:, 0, EVENTS].tolist() == plain
    assert counts.days_observed(repo, kind, edges)[:, 0] == pytest.approx(seconds / DAY_SECONDS)


@pytest.mark.parametrize("days", [1, 16, 366])
def test_inputs_ignore_what_came_after_the_start(days):
    whole, cut = (history_of(EVENTS_TABLE, origin, COVERED) for origin in (500, 400))
    windows = Windows.after(cut, cut.live, days)
    early, late = (describe(DailyCounts.of(history), windows) for history in (cut, whole))
    assert all(torch.equal(*pair) for pair in zip(early, late, strict=True))
