"""The shipped count head, and training, on synthetic histories whose true rates are known."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
import torch

from models.counts import adaptation, pretraining
from models.counts.adaptation import fit_counts
from models.counts.corpus import Corpus, is_held_out
from models.counts.daily import DailyCounts
from models.counts.distribution import draw_counts
from models.counts.features import Windows, describe
from models.counts.network import CountNetwork
from models.counts.settings import CountSettings
from models.errors import NotEnoughData
from models.history.vocabulary import DAY_SECONDS, TYPES
from models.pretrained.weights import SHIPPED, Weights, WeightsFiles
from storage.corpus import from_events
from tests.models.histories import T0, day, history_of, poisson_events

FILES = CountSettings().count_weights()
HEAD = CountNetwork.pretrained(FILES)
RATES = np.array([20, 10, 10, 5, 5, 2, 2, 1])
ALL_TYPES = [name.removesuffix("Event") for name in TYPES]


def forecast(history, days, network=HEAD):
    with torch.no_grad():
        counts = network(
            describe(DailyCounts.of(history), Windows.after(history, history.live, days))
        )
    return draw_counts(counts, 400, np.random.default_rng(0))


def crps(drawn, rates, days):
    """The mean CRPS of the totals, against many futures at the true rates."""
    totals = drawn.sum(axis=2)[..., None]
    truth = np.random.default_rng(1).poisson(
        np.array(rates)[:, None, None] * days, (len(rates), 1, 200)
    )
    return np.abs(totals - truth).mean() - np.abs(totals - totals.swapaxes(1, 2)).mean() / 2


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
    assert drawn.sum(axis=2).mean(axis=1) == pytest.approx(20 * RATES, rel=0.25)
    assert drawn[..., TYPES.index("WatchEvent")].sum() / drawn.sum() == pytest.approx(0.5, abs=0.06)
    assert [TYPES[kind] for kind in np.flatnonzero(drawn.any(axis=(0, 1)))] == [
        "PushEvent",
        "WatchEvent",
    ]


@pytest.mark.parametrize("age", [7, 15 * 365])
@pytest.mark.parametrize("days", [1, 16, 366])
@pytest.mark.parametrize("types", [ALL_TYPES, ["CommitComment"]], ids=["ten types", "one"])
def test_any_types_history_and_horizon_get_an_interval_that_holds_the_true_rate(age, days, types):
    covered = {name: [(0, age)] for name in types}
    [drawn] = forecast(history_of(poisson_events([6], age, types=types), age, covered), days)
    low, middle, high = np.quantile(drawn.sum(axis=1), [0.1, 0.5, 0.9])
    assert low <= 6 * days <= high
    assert 3 * days <= middle <= 9 * days


def test_a_change_of_level_is_followed_and_widens_the_interval():
    steady = poisson_events([8], 1400)
    added = poisson_events([8], 1400, seed=1).filter(pl.col("created_at") >= day(1336))

    def quantiles(events, origin):
        return np.quantile(forecast(history_of(events, origin), 16).sum(axis=2), [0.1, 0.5, 0.9])

    doubled = pl.concat([steady, added])
    calm, soon, later = quantiles(steady, 1352), quantiles(doubled, 1352), quantiles(doubled, 1400)
    assert soon[1] > 1.4 * calm[1]
    assert soon[2] - soon[0] > 1.4 * (calm[2] - calm[0])
    assert later[1] == pytest.approx(256, rel=0.15)


def test_a_small_cohort_keeps_the_pretrained_head_and_a_large_one_improves_on_it(monkeypatch):
    monkeypatch.setattr(adaptation, "STEPS", 6)
    small = fit_counts(history_of(poisson_events(RATES, 50), 50), "adapted", FILES, 0)
    torch.testing.assert_close(small.state_dict(), HEAD.state_dict())
    rates = [1.0] * 100
    large = history_of(poisson_events(rates, 700), 700)
    adapted = fit_counts(large, "adapted", FILES, 0)
    assert crps(forecast(large, 90, adapted), rates, 90) < crps(forecast(large, 90), rates, 90)


def dataset(events, days):
    events = events.rename({"key": "repo"})
    coverage = events.select("repo", "type").unique()
    coverage = coverage.with_columns(first_day=day(0).date(), last_day=day(days - 1).date())
    return from_events("made up", events, coverage)


def test_the_trained_head_beats_its_untrained_self_on_other_repositories(monkeypatch, tmp_path):
    monkeypatch.setattr(pretraining, "STEPS_AN_EPOCH", 30)
    source = dataset(poisson_events(np.geomspace(0.5, 10, 40), 300), 300)
    pretraining.pretrain(Corpus.of([source]), epochs=1, seed=0).save(tmp_path, "counts")
    files = WeightsFiles.find("counts", tmp_path)
    other = history_of(poisson_events(RATES, 200, seed=5), 200)
    trained, untrained, shipped = (
        crps(forecast(other, 16, network), RATES, 16)
        for network in (CountNetwork.pretrained(files), CountNetwork().eval(), HEAD)
    )
    assert max(trained, shipped) < 0.8 * untrained
    weights = files.load()
    assert weights.card["sources"][0]["error"] < 0.8
    names = set(source.coverage["repo"])
    assert set(weights.seen["repo"]) == {name for name in names if not is_held_out(name)} != names


def test_outcomes_begin_when_a_repository_was_chosen_and_end_where_a_busy_one_vanishes():
    events = poisson_events([0, 0, 5, 0.1], 400).filter(pl.col("created_at") < day(200))
    source = dataset(events, 400)
    chosen = pl.DataFrame({"repo": ["o/r002"], "chosen_on": [day(100).date()]})
    corpus = Corpus.of([replace(source, chosen=chosen)])
    weeks = corpus.weeks(False, np.random.default_rng(0))
    first = T0 // DAY_SECONDS
    assert weeks.first_day[weeks.repo == 0].min() - first == 100
    assert [set(weeks.end[weeks.repo == repo] - first) for repo in (0, 1)] == [{200}, {400}]


def test_weights_of_another_shape_are_refused(tmp_path):
    Weights({"w": np.zeros(2)}, {}, FILES.load().seen).save(tmp_path, "counts")
    with pytest.raises(NotEnoughData, match="Rebuild it"):
        CountNetwork.pretrained(WeightsFiles.find("counts", tmp_path))


def test_all_shipped_weights_fit_in_two_megabytes():
    assert sum(file.stat().st_size for file in SHIPPED.iterdir()) < 2_000_000
