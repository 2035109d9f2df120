import numpy as np
import polars as pl
import pytest
import torch

from models.popularity.baselines import LastBin, MedianOfFive
from models.popularity.lstm import model as lstm
from models.popularity.lstm.features import Features, token_ends
from models.popularity.lstm.levels import rolling
from models.popularity.lstm.windows import Windows
from models.popularity.protocol import backtest
from tests.models.popularity.panels import drifting, panel_of


@pytest.fixture(autouse=True)
def one_member(monkeypatch):
    monkeypatch.setattr(lstm, "MEMBERS", 1)
    monkeypatch.setattr(lstm, "FEWEST_UPDATES", 150)


def mae(model, panel, repos):
    error = pl.col("forecast") - pl.col("actual")
    return backtest(model, panel, repos).select(error.abs().mean()).item()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("median", "plain"), [(False, np.nanmean), (True, np.nanmedian)])
def test_rolling_skips_unobserved_days_and_keeps_series_apart(median, plain):
    counts = drifting(3, 40).counts
    counts[1, 10:25] = counts[0, ::3, 1] = np.nan
    expected = [plain(counts[:, max(0, day - 6) : day + 1], axis=1) for day in range(40)]
    np.testing.assert_allclose(rolling(counts, 7, median), np.stack(expected, 1), rtol=1e-5)


def test_a_token_reads_no_later_day_of_any_repository():
    counts = drifting(5, 300).counts
    whole = Features(counts)
    at = torch.arange(5), token_ends(torch.full((5,), 203))
    torch.testing.assert_close(
        whole.tokens(*at), Features(counts[:, :204], whole.peers).tokens(*at)
    )


def test_training_and_validation_share_no_day():
    counts = np.ones((2, 300, 1))
    counts[:, 200:240] = 1000
    panel = panel_of(counts)
    windows = Windows(panel, Features(panel.counts), steps=3, held_out=range(200, 240))
    rng = np.random.default_rng(0)
    trained, [(_, validated)] = windows.training(rng)[1], windows.validation(rng)
    assert set(trained[trained.isfinite()].round().tolist()) == {10}
    assert set(validated[validated.isfinite()].round().tolist()) == {10_000}


def test_it_learns_how_a_spike_decays_which_no_baseline_can():
    rng = np.random.default_rng(0)
    starts = rng.random((40, 500)) < 0.02
    spikes = [np.convolve(row, 400 * 0.85 ** np.arange(40))[:500] for row in starts]
    panel = panel_of(rng.poisson(20 + np.array(spikes))[..., None])
    best = min(mae(baseline(1), panel, panel.repos) for baseline in (LastBin, MedianOfFive))
    assert mae(lstm.SharedLstm(1), panel, panel.repos) < 0.8 * best


def test_cross_repository_inputs_pass_on_what_only_other_repositories_show():
    rng = np.random.default_rng(0)
    mood = np.exp(0.5 * rng.normal(size=102)).repeat(10)
    leaders, follower = np.tile(mood[10:1010], (3, 1)), mood[None, :1000]
    rates = 30 * np.vstack([leaders, follower])
    panel = panel_of(rng.poisson(rates)[..., None])
    with_others, alone = (
        mae(lstm.SharedLstm(1, cross=cross), panel, panel.repos[3:]) for cross in (True, False)
    )
    assert with_others < 0.95 * alone
