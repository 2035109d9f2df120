from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.errors import NotEnoughData
from models.popularity.panel import Panel
from models.popularity.protocol import choose_repos
from tests.models.popularity.panels import START, panel_of, panel_of_bins


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.integers(-5, 50) | st.none(), min_size=9, max_size=45), st.integers(0, 9))
def test_bins_are_plain_sums_laid_back_from_the_last_day(values, last):
    values = [1, *values, last]
    days = [START + timedelta(number) for number in range(len(values))]
    panel = Panel.from_table(pl.DataFrame({"repo": "a/b", "day": days, "stars": values}))

    chunks = [values[stop - 10 : stop] for stop in range(len(values), 9, -10)][::-1]
    expected = [np.nan if None in chunk else sum(max(v, 0) for v in chunk) for chunk in chunks]
    np.testing.assert_array_equal(panel.bins[0, :, 0], expected)
    assert panel.bin_start(panel.n_bins) == days[-1] + timedelta(1)


def test_trailing_days_without_counts_and_an_empty_signal_are_ignored():
    days = pl.date_range(date(2024, 1, 1), date(2024, 1, 13), eager=True)
    table = pl.DataFrame(
        {"repo": "a/b", "day": days, "stars": None, "forks": [2] * 10 + [None] * 3}
    )
    panel = Panel.from_table(table)
    assert (panel.signals, panel.start, panel.bins.tolist()) == (["forks"], days[0], [[[20]]])


def test_a_bin_that_lacks_days_is_scaled_up_or_unknown_but_never_lower():
    counts = np.full((1, 30, 1), 4.0)
    counts[0, 10:13] = counts[0, 20:24] = np.nan
    np.testing.assert_array_equal(panel_of(counts).estimates[0, :, 0], [40, 40, np.nan])


def test_the_top_is_chosen_on_stars_plus_forks_before_the_scored_bins():
    bins = np.zeros((4, 20, 2))
    bins[0, 16:] = 1000
    bins[1, 3] = 5, 0
    bins[2, 15] = 3, 3
    bins[3, :16] = np.nan
    panel = panel_of_bins(bins)
    assert choose_repos(panel, 10, steps=3) == [panel.repos[row] for row in (2, 1, 0)]


@pytest.mark.parametrize(
    ("counts", "steps", "message"),
    [
        (np.ones((1, 140, 1)), 1, "14 whole bins .* 15 are needed"),
        (np.ones((1, 200, 1)), 6, "fewer --steps"),
        (np.tile([1, np.nan], 100).reshape(1, 200, 1), 3, "give every day a row"),
    ],
)
def test_too_little_data_is_refused_with_the_cause(counts, steps, message):
    with pytest.raises(NotEnoughData, match=message):
        choose_repos(panel_of(counts), 10, steps)
