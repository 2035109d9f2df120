from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from gitevolve import InputError, forecast_popularity
from tests.models.popularity.panels import drifting, panel_of, table_of


def test_a_frame_gives_what_its_file_gives_however_its_columns_are_written(tmp_path):
    table = table_of(drifting(2, 200))
    table.write_csv(tmp_path / "counts.csv")
    loose = table.reverse().select(
        Repo="repo", date=pl.col("day").cast(str), Stars="stars", forks="forks"
    )
    from_frame, from_file = map(forecast_popularity, (loose, tmp_path / "counts.csv"))
    assert_frame_equal(from_frame.forecasts, from_file.forecasts)
    assert set(from_frame.totals.filter("future")["days"]) == {30, 120, 365}
    assert from_frame.milestones.is_empty()
    assert from_frame.totals["total"].is_null().all()


def test_running_totals_give_the_total_to_expect_and_the_next_round_number():
    daily = table_of(panel_of(np.random.default_rng(0).poisson(10, (1, 301, 1))))
    table = daily.select("repo", "day", total_stars=pl.col("stars").cum_sum() + 1500)
    now = table["total_stars"][-1]
    found = forecast_popularity(table, days=[100])

    [row] = found.totals.filter("future", model="lstm", days=100).to_dicts()
    assert row["current"] == now
    assert row["total_q10"] < now + 1000 < row["total_q90"]
    [milestone] = found.milestones.to_dicts()
    assert milestone["milestone"] == 5000
    assert milestone["day_q10"] < found.origin + timedelta((5000 - now) / 10) < milestone["day_q90"]


def test_a_day_that_is_not_over_is_left_out():
    today = datetime.now(UTC).date()
    source = replace(drifting(1, 160), start=today - timedelta(159))
    found = forecast_popularity(table_of(source), "last")
    assert found.origin == today
    assert found.notes == ["Rows left out because their day is not over yet: 1."]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"models": "lsmt"}, "Choose from lstm"),
        ({"steps": 13}, "1 to 12"),
        ({"days": [400]}, "365"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        forecast_popularity(table_of(drifting(1, 160)), **arguments)
