from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

from models.popularity.verdicts import verdicts
from models.popularity.wording import verdict_sentence


def judged(repos, bins, spread, seed=0):
    """The verdict on a model whose errors are `spread` times the baseline's, in distribution."""
    rng = np.random.default_rng(seed)
    starts = [date(2024, 1, 1) + timedelta(10 * number) for number in range(bins)]
    windows = pl.DataFrame({"repo": [f"a/{n}" for n in range(repos)]}).join(
        pl.DataFrame({"bin_start": starts, "signal": "stars", "step": 1, "actual": 0.0}),
        how="cross",
    )
    forecasts = pl.concat(
        windows.with_columns(model=pl.lit(name), forecast=rng.normal(0, size, windows.height))
        for name, size in {"lstm": spread, "median5": 1, "last": 3}.items()
    )
    no_totals = forecasts.clear().with_columns(days=30, deciles=pl.concat_arr(["forecast"] * 9))
    return verdicts(forecasts, no_totals, 0).filter(metric="mae").row(0, named=True)


@pytest.mark.parametrize(("repos", "bins"), [(30, 4), (1, 120)])
@pytest.mark.parametrize(("spread", "verdict"), [(0.5, "better"), (2, "worse")])
def test_a_real_difference_is_found_for_one_repository_as_for_many(repos, bins, spread, verdict):
    row = judged(repos, bins, spread)
    assert (row["baseline"], row["verdict"]) == ("median5", verdict)
    assert row["ratio_low"] < row["ratio"] < row["ratio_high"]
    assert "won" in verdict_sentence(row)


def test_an_equal_model_seldom_wins_or_loses():
    assert sum(judged(30, 4, 1, seed)["verdict"] != "unclear" for seed in range(20)) <= 3


def test_a_few_bins_settle_nothing():
    row = judged(2, 4, 0.5)
    assert (row["verdict"], row["ratio_low"]) == ("unclear", None)
    assert "too few cases" in verdict_sentence(row)
