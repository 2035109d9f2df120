import numpy as np
import polars as pl
import pytest
import torch
from scipy import special, stats

from models.history.vocabulary import DAY_SECONDS, TYPES
from models.simulator.calendar import fit_clock
from models.simulator.counts import training
from models.simulator.counts.features import WindowFeatures
from models.simulator.counts.network import MEMBERS, CountNetwork, Counts
from models.simulator.counts.sampling import draw_counts
from models.simulator.counts.training import fit_counts
from models.simulator.settings import TrainingSettings
from tests.models.histories import T0, history_of, poisson_events

SMALL = TrainingSettings(epochs=3, width=16)
RATES = np.array([20, 10, 10, 5, 5, 2, 2, 1])
WATCH = TYPES.index("WatchEvent")
WEIGHT, MEAN, SHAPE, EXPECTED = [0.3, 0.7], [2.0, 30.0], [1.0, 6.0], [6.0, 3.0, 1.0]
KNOWN = Counts(
    *(
        torch.tensor(values).expand(MEMBERS, 1, -1)
        for values in (np.log(WEIGHT), MEAN, SHAPE, EXPECTED, [0.0] * 3, [20.0])
    )
)


def mixture(function, at):
    parts = zip(WEIGHT, MEAN, SHAPE, strict=True)
    return sum(w * function(at, r, r / (r + mean)) for w, mean, r in parts)


def test_likelihoods_match_scipy():
    counts = np.array([7, 0, 2])
    total = KNOWN.total_log_prob(torch.tensor([9.0]))[0].item()
    split = KNOWN.split_log_prob(torch.tensor(counts)[None].float())[0].item()
    orderings = special.gammaln(10) - special.gammaln(counts + 1).sum()
    assert total == pytest.approx(np.log(mixture(stats.nbinom.pmf, 9)), rel=1e-5)
    assert split + orderings == pytest.approx(
        stats.dirichlet_multinomial.logpmf(counts, [12, 6, 2], 9), rel=1e-4
    )


def test_draws_follow_the_distribution():
    [drawn] = draw_counts(KNOWN, 1000, np.random.default_rng(0))
    at = np.arange(100)
    reached = (drawn.sum(axis=1)[:, None] <= at).mean(axis=0)
    assert np.abs(reached - mixture(stats.nbinom.cdf, at)).max() < 0.012
    assert drawn.sum(axis=0) / drawn.sum() == pytest.approx([0.6, 0.3, 0.1], abs=0.02)


def forecast(history, days):
    features = WindowFeatures(history, fit_clock(history))
    network, _ = fit_counts(features, SMALL, 0)
    repos = np.arange(len(history))
    windows = features.describe(
        repos, np.full(len(repos), history.origin), np.full(len(repos), days)
    )
    with torch.no_grad():
        return draw_counts(network(windows), 400, np.random.default_rng(0))


@pytest.mark.parametrize(
    "covered",
    [
        {"Push": [(0, 200)], "Watch": [(0, 200)]},
        {"Push": [(0, 188), (198, 200)], "Watch": [(0, 188), (198, 200)]},
        {"Push": [(0, 200)], "Watch": [(0, 140)]},
    ],
    ids=["whole", "ten days blanked", "stars no longer caught"],
)
def test_steady_rates_are_forecast_whatever_went_unobserved(covered):
    drawn = forecast(history_of(poisson_events(RATES, 200), 200, covered), 20)
    assert drawn.sum(axis=2).mean(axis=1) == pytest.approx(20 * RATES, rel=0.2)
    assert drawn[..., WATCH].sum() / drawn.sum() == pytest.approx(0.5, abs=0.06)
    assert set(np.flatnonzero(drawn.any(axis=(0, 1)))) == {TYPES.index("PushEvent"), WATCH}


def test_a_small_cohort_keeps_only_a_part_of_what_was_learned(monkeypatch):
    history = history_of(poisson_events(RATES, 50), 50)
    features = WindowFeatures(history, fit_clock(history))
    windows = features.describe(np.arange(8), np.full(8, history.origin), np.full(8, 16))
    thin, _ = fit_counts(features, SMALL, 0)
    monkeypatch.setattr(training, "AMPLE_DAYS", 100)
    ample, _ = fit_counts(features, SMALL, 0)
    # 400 observed days are an 875th of what is ample, and the root of that is kept.
    assert ample.spread.weight.norm() > 0
    torch.testing.assert_close(thin.spread.weight, ample.spread.weight / 29.6, rtol=0.01, atol=0)
    ample.shrink(0)
    untrained = CountNetwork(windows.features.shape[1], SMALL.width)
    torch.testing.assert_close(ample(windows), untrained(windows))


@pytest.mark.parametrize(("watched_from", "lasting"), [(-100, 7 / 27), (-2, 1), (0, 1)])
def test_a_launch_is_expected_to_fade_but_not_what_is_newly_observed(watched_from, lasting):
    history = history_of(poisson_events(RATES, 7), 7, {"Push": [(watched_from, 7)]})
    features = WindowFeatures(history, fit_clock(history))
    windows = features.describe(np.arange(8), np.full(8, history.origin), np.full(8, 16))
    daily = len(history.time) / 7
    assert windows.rates[:, -1].sum().item() == pytest.approx(lasting * daily, rel=0.1)


def test_features_of_a_past_window_ignore_what_came_after_its_start():
    events = poisson_events(RATES, 120)
    whole, cut = history_of(events, 120), history_of(events, 80)
    asked = np.arange(8), np.full(8, cut.origin), np.full(8, 16)
    clock = fit_clock(cut)
    early, late = (WindowFeatures(history, clock).describe(*asked) for history in (cut, whole))
    assert all(torch.equal(*pair) for pair in zip(early, late, strict=True))


def test_the_clock_learns_weekends_and_a_yearly_break():
    events = poisson_events([30, 30], 1400)
    at = pl.col("created_at").dt
    working = events.filter(at.weekday() < 6, ~((at.month() == 12) & (at.day() > 20)))
    clock = fit_clock(history_of(working, 1400))
    # Day 1400 is Monday 2026-11-02, and day 1449 Monday 2026-12-21.
    pace = np.diff(clock(T0 + DAY_SECONDS * np.arange(1400, 1460)))
    assert pace[:5] == pytest.approx(1.4, abs=0.2)
    assert pace[5:7].max() < 0.1
    assert pace[50:54].max() < 0.4
    moments = T0 + np.random.default_rng(0).integers(1400 * DAY_SECONDS, size=50)
    assert clock.time_at(clock(moments)) == pytest.approx(moments, abs=0.01)


def test_a_holiday_stands_out_from_dates_that_differ_by_chance():
    events, rng = poisson_events([3] * 30, 2860), np.random.default_rng(0)
    at = pl.col("created_at").dt
    day, holiday = events.select(at.epoch("d") - T0 // DAY_SECONDS, holiday=at.ordinal_day() > 355)
    kept = rng.uniform(0.4, 1, 1000)[day.to_numpy() // 3] * np.where(holiday, 0.4, 1)
    clock = fit_clock(history_of(events.filter(rng.random(len(kept)) < kept), 2860))
    # Day 2860 is 2030-11-01, and day 2913 is 2030-12-24.
    pace = np.diff(clock(T0 + DAY_SECONDS * np.arange(2860, 2920)))
    assert pace[53:].mean() == pytest.approx(0.45, abs=0.12)
    assert pace[:28] == pytest.approx(1, abs=0.15)
