"""What must hold for every model."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from models.popularity.arima import Arima
from models.popularity.baselines import LastBin, MedianOfFive
from models.popularity.lstm import model as lstm
from models.popularity.paper import model as paper
from models.popularity.paper.components import components
from models.popularity.protocol import backtest, future
from tests.models.popularity.panels import drifting, panel_of, panel_of_bins

MODELS = {
    "last": lambda panel: LastBin(2),
    "median5": lambda panel: MedianOfFive(2),
    "arima": lambda panel: Arima(2),
    "lstm": lambda panel: lstm.SharedLstm(2),
    "paper-lstm": lambda panel: paper.PaperLstm(2, components(panel.repos)),
}


@pytest.fixture(params=MODELS)
def model_for(request, monkeypatch):
    monkeypatch.setattr(lstm, "FEWEST_UPDATES", 15)
    monkeypatch.setattr(paper, "MOST_EPOCHS", 8)
    return MODELS[request.param]


def test_a_forecast_depends_on_the_bins_before_it_and_on_no_later_one(model_for):
    panel = drifting(2, 200, signals=1)
    counts = panel.counts.copy()
    counts[:, 160:] = counts[:, 160:] * 5 + 3
    plain, changed = (
        backtest(model_for(p), p, p.repos).drop("actual")
        for p in (panel, replace(panel, counts=counts))
    )
    first = pl.col("bin_start") - pl.duration(days=10 * (pl.col("step") - 1)) == panel.bin_start(16)
    assert plain.filter(first).height == 4
    assert_frame_equal(plain.filter(first), changed.filter(first), check_exact=True)
    assert not plain.equals(changed)


def test_unobserved_days_are_no_drop_and_are_not_scored(model_for):
    counts = np.random.default_rng(0).poisson(100, (3, 250, 1)).astype(float)
    counts[0, 60:95] = counts[0, 215:217] = counts[0, 243:] = np.nan
    counts[1, 205:] = np.nan  # stale
    counts[2, :210] = np.nan  # new
    panel = panel_of(counts)
    model = model_for(panel)
    past = backtest(model, panel, panel.repos)
    coming = future(model, panel, panel.repos)

    assert pl.concat([past, coming])["forecast"].is_between(850, 1150).all()
    assert past["actual"].min() > 850
    assert set(past["repo"]) == set(panel.repos[:2])
    assert set(coming["repo"]) == {panel.repos[0], panel.repos[2]}
    assert set(coming["bin_start"]) == {panel.bin_start(25), panel.bin_start(26)}


def test_silent_series_and_a_signal_that_starts_late_get_sound_forecasts(model_for):
    counts = np.zeros((2, 150, 2))
    counts[:, :125, 1] = np.nan
    panel = panel_of(counts)
    model = model_for(panel)
    assert set(backtest(model, panel, panel.repos)["signal"]) == {"stars"}
    coming = future(model, panel, panel.repos)
    assert coming.height == 8
    assert coming["forecast"].is_between(0, 0.5).all()
    assert (coming["q10"] == 0).all()


def test_baselines_on_a_worked_example():
    panel = panel_of_bins(np.array([*[1] * 10, 7, 2, 90, 4, 5])[None, :, None])
    assert future(LastBin(2), panel, panel.repos)["forecast"].to_list() == [5, 5]
    medians = backtest(MedianOfFive(1), panel, panel.repos)
    assert medians.select("forecast", "actual").rows() == [(1, 90), (2, 4), (4, 5)]


@pytest.mark.parametrize("baseline", [LastBin, MedianOfFive])
def test_intervals_from_past_errors_cover_four_bins_in_five(baseline):
    panel = drifting(150, 600)
    forecasts = backtest(baseline(3), panel, panel.repos)
    covered = forecasts.group_by("step").agg(pl.col("actual").is_between("q10", "q90").mean())
    assert covered["actual"].is_between(0.77, 0.85).all()
