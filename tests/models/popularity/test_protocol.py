"""What must hold for every model."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from models.popularity.paper import network
from models.popularity.protocol import backtest, forecast_totals, future, scored_origins
from models.popularity.registry import MODELS
from tests.models.popularity.panels import drifting, panel_of, panel_of_bins


@pytest.fixture(params=MODELS)
def build(request, monkeypatch):
    monkeypatch.setattr(network, "MOST_EPOCHS", 10)
    return MODELS[request.param].build


def totals_of(name, panel, days):
    model, origins = MODELS[name].build(1), scored_origins(panel)
    model.fit(panel.before(origins[0]), panel.repos)
    return forecast_totals(model, panel, panel.repos, origins, days)


def test_a_forecast_depends_on_the_bins_before_it_and_on_no_later_one(build):
    panel = drifting(2, 200, signals=1)
    counts = panel.counts.copy()
    counts[:, 160:] = counts[:, 160:] * 5 + 3
    plain, changed = (
        backtest(build(2), p, p.repos).drop("actual")
        for p in (panel, replace(panel, counts=counts))
    )
    first = pl.col("bin_start") - pl.duration(days=10 * (pl.col("step") - 1)) == panel.bin_start(16)
    assert plain.filter(first).height == 4
    assert_frame_equal(plain.filter(first), changed.filter(first), check_exact=True)
    assert not plain.equals(changed)


def test_unobserved_days_are_no_drop_and_are_not_scored(build):
    counts = np.random.default_rng(0).poisson(100, (3, 250, 1)).astype(float)
    counts[0, 60:95] = counts[0, 215:217] = counts[0, 243:] = np.nan
    counts[1, 205:] = np.nan  # stale
    counts[2, :210] = np.nan  # new
    panel = panel_of(counts)
    model = build(2)
    past = backtest(model, panel, panel.repos)
    coming = future(model, panel, panel.repos)

    assert pl.concat([past, coming])["forecast"].is_between(850, 1150).all()
    assert past["actual"].min() > 850
    assert set(past["repo"]) == set(panel.repos[:2])
    assert set(coming["repo"]) == {panel.repos[0], panel.repos[2]}
    assert set(coming["bin_start"]) == {panel.bin_start(25), panel.bin_start(26)}


def test_silent_series_and_a_signal_that_starts_late_get_sound_forecasts(build):
    counts = np.zeros((2, 150, 2))
    counts[:, :125, 1] = np.nan
    panel = panel_of(counts)
    model = build(2)
    assert set(backtest(model, panel, panel.repos)["signal"]) == {"stars"}
    coming = future(model, panel, panel.repos)
    assert coming.height == 8
    assert coming["forecast"].is_between(0, 0.5).all()
    assert (coming["q10"] == 0).all()


def test_baselines_on_a_worked_example():
    panel = panel_of_bins(np.array([*[1] * 10, 7, 2, 90, 4, 5])[None, :, None])
    assert future(MODELS["last"].build(2), panel, panel.repos)["forecast"].to_list() == [5, 5]
    medians = backtest(MODELS["median5"].build(1), panel, panel.repos)
    assert medians.select("forecast", "actual").rows() == [(1, 90), (2, 4), (4, 5)]


@pytest.mark.parametrize("baseline", ["last", "median5"])
def test_intervals_from_past_errors_cover_four_bins_in_five(baseline):
    panel = drifting(150, 600)
    forecasts = backtest(MODELS[baseline].build(3), panel, panel.repos)
    covered = forecasts.group_by("step").agg(pl.col("actual").is_between("q10", "q90").mean())
    assert covered["actual"].is_between(0.77, 0.85).all()


WITH_TOTALS = [name for name, model in MODELS.items() if model.totals]


@pytest.mark.parametrize("name", WITH_TOTALS)
def test_totals_are_scored_on_plain_sums_of_wholly_observed_days(name):
    counts = drifting(2, 300, signals=1).counts
    counts[1, 282] = np.nan
    panel = panel_of(counts)
    totals = totals_of(name, panel, [15, 30])
    assert totals.height == 2 * (5 + 4)
    for repo, start, days, actual in totals.select("repo", "start", "days", "actual").rows():
        first = (start - panel.start).days
        expected = counts[panel.repos.index(repo), first : first + days].sum()
        assert actual == (None if np.isnan(expected) else expected)
    assert (totals["forecast"] / totals["actual"]).drop_nulls().is_between(0.5, 2).all()


@pytest.mark.parametrize("name", WITH_TOTALS)
def test_totals_depend_on_no_day_from_their_start(name):
    panel = drifting(2, 300)
    counts = panel.counts.copy()
    counts[:, 240:] *= 5
    plain, changed = (totals_of(name, p, [30]) for p in (panel, replace(panel, counts=counts)))
    same = plain["deciles"] == changed["deciles"]
    assert same.filter(plain["start"] == panel.bin_start(24)).to_list() == [True] * 4
    assert not same.all()
