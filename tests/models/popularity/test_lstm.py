from dataclasses import replace

import numpy as np
import polars as pl
import pytest
import torch

from models.errors import NotEnoughData
from models.popularity.lstm import pretraining
from models.popularity.lstm.examples import draw_examples
from models.popularity.lstm.features import CONTEXT_DAYS, tokenise
from models.popularity.lstm.levels import rolling
from models.popularity.lstm.model import PretrainedLstm
from models.popularity.protocol import backtest, future
from models.popularity.registry import MODELS
from models.pretrained.weights import WeightsFiles
from tests.models.popularity.panels import START, drifting, panel_of


def mae(model, panel):
    error = pl.col("forecast") - pl.col("actual")
    return backtest(model, panel, panel.repos).select(error.abs().mean()).item()


def spiky(seed):
    rng = np.random.default_rng(seed)
    starts = rng.random((40, 500)) < 0.02
    spikes = [np.convolve(row, 400 * 0.85 ** np.arange(40))[:500] for row in starts]
    return panel_of(rng.poisson(20 + np.array(spikes))[..., None])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("median", "plain"), [(False, np.nanmean), (True, np.nanmedian)])
def test_rolling_skips_unobserved_days_and_keeps_series_apart(median, plain):
    counts = drifting(3, 40).counts
    counts[1, 10:25] = counts[0, ::3, 1] = np.nan
    expected = [plain(counts[:, max(0, day - 6) : day + 1], axis=1) for day in range(40)]
    np.testing.assert_allclose(rolling(counts, 7, median), np.stack(expected, 1), rtol=1e-5)


def test_tokens_read_no_later_day_and_none_before_their_context():
    counts, rows, first = drifting(2, 1000).counts, np.arange(2), 903 - CONTEXT_DAYS
    whole = tokenise(counts, START, rows, np.full(2, 902))
    start = np.datetime64(START) + first
    cut = tokenise(counts[:, first:903], start, rows, np.full(2, CONTEXT_DAYS - 1))
    torch.testing.assert_close(whole, cut, atol=1e-3, rtol=0)


def test_a_repository_gets_the_same_forecast_alone_as_in_a_cohort():
    panel = drifting(30, 200)
    alone, among = (
        future(PretrainedLstm(12), each, each.repos).filter(repo=panel.repos[7])
        for each in (panel.only(panel.repos[7:8]), panel)
    )
    np.testing.assert_allclose(alone["forecast"], among["forecast"], rtol=1e-4)


@pytest.mark.parametrize("daily", [0.01, 0.3, 10, 100])
@pytest.mark.parametrize("signal", ["stars", "forks"])
def test_the_shipped_weights_carry_a_steady_rate_through_a_year(daily, signal):
    counts = np.random.default_rng(0).poisson(daily, (20, 800, 1))
    panel, model = replace(panel_of(counts), signals=[signal]), PretrainedLstm(1)
    model.fit(panel, panel.repos)
    year = model.predict_totals(panel, np.array([80]), [365]).mean(axis=0).ravel()
    assert year[0] < 365 * daily < year[-1]
    assert year[4] == pytest.approx(365 * daily, rel=0.35)


def test_examples_pair_each_token_with_the_sums_that_follow_it():
    panel = panel_of(np.tile(np.arange(600.0)[None, :, None], (2, 1, 1)))
    examples = draw_examples([panel], np.random.default_rng(0))
    known = examples.targets[:, :, 0].flatten(0, 1)
    known = known[known[:, 0] < 1500]  # from which a whole year follows
    first_day = (known[:, 0] - 45) / 10
    torch.testing.assert_close(known[:, 1], 10 * (first_day + 10) + 45)
    torch.testing.assert_close(known[:, -1], 365 * (first_day + 182))
    assert len(known) > 100
    assert examples.targets[:, :, 1].isnan().all()


def test_pretraining_learns_how_a_spike_decays_and_knows_what_it_saw(tmp_path):
    pretraining.pretrain([spiky(0)], seed=0, members=1).save(tmp_path, "popularity")
    model, other = PretrainedLstm(1, WeightsFiles.find("popularity", tmp_path)), spiky(1)
    best = min(mae(MODELS[name].build(1), other) for name in ("last", "median5"))
    assert mae(model, other) < 0.8 * best

    windows = pl.DataFrame({"repo": [other.repos[0], "a/b"], "first_day": START, "last_day": START})
    assert "saw 1 of the 2" in model.caveats(windows)[0]


def test_weights_of_another_shape_are_refused_with_the_remedy(tmp_path):
    shipped = WeightsFiles.find("popularity").load()
    replace(shipped, arrays={"0.encode.0.weight": np.ones(3)}).save(tmp_path, "popularity")
    with pytest.raises(NotEnoughData, match="gitevolve pretrain"):
        PretrainedLstm(1, WeightsFiles.find("popularity", tmp_path))
