"""The backtest and the future forecast, alike for every model."""

import numpy as np
import polars as pl

from models.errors import NotEnoughData
from models.popularity.baselines import MedianOfFive
from models.popularity.forecaster import Forecaster
from models.popularity.panel import BIN_DAYS, Panel, ahead

TRAINING_SHARE = 0.8
FEWEST_BINS = 15
FEWEST_BINS_PER_STEP = 4


def first_scored_bin(panel: Panel) -> int:
    return int(TRAINING_SHARE * panel.n_bins)


def choose_repos(panel: Panel, top: int, steps: int) -> list[str]:
    """The repositories to score, chosen on the bins before the scored ones."""
    needed = max(FEWEST_BINS, FEWEST_BINS_PER_STEP * steps)
    if panel.n_bins < needed:
        fewer = ", or ask for fewer --steps" if panel.n_bins >= FEWEST_BINS else ""
        raise NotEnoughData(
            f"The stars and forks span {panel.n_bins} whole bins of {BIN_DAYS} days, and "
            f"{needed} are needed. Get more history with `gitevolve fetch` or `backfill`{fewer}."
        )
    cut = first_scored_bin(panel)
    repos = panel.before(cut).top(top)
    if not repos:
        raise NotEnoughData(
            f"No repository has most days of a bin observed before {panel.bin_start(cut)}. "
            "A day with no row is unknown: give every day a row, with 0 where nothing happened."
        )
    return repos


def backtest(model: Forecaster, panel: Panel, repos: list[str]) -> pl.DataFrame:
    """Fit once before the scored bins, then forecast from each with all that precedes it."""
    cut = first_scored_bin(panel)
    forecasts = _forecast(model, panel, repos, cut, np.arange(cut, panel.n_bins))
    return forecasts.filter(pl.col("bin_start") < panel.bin_start(panel.n_bins))


def future(model: Forecaster, panel: Panel, repos: list[str]) -> pl.DataFrame:
    return _forecast(model, panel, repos, panel.n_bins, np.array([panel.n_bins]))


def _forecast(
    model: Forecaster, panel: Panel, repos: list[str], fit_before: int, origins: np.ndarray
) -> pl.DataFrame:
    """Which series get a forecast depends on the data alone, so all models are scored alike."""
    past, own = panel.before(fit_before), panel.only(repos)
    known = np.isfinite(own.estimates[:, :fit_before]).any(axis=1, keepdims=True)
    wanted = (own.fresh(origins) & known)[:, :, None].repeat(model.steps, axis=2)

    model.fit(past, repos)
    values = model.predict(panel, origins)
    failed = wanted & ~np.isfinite(values).all(axis=-1)
    if failed.any():
        fallback = MedianOfFive(model.steps)
        fallback.fit(past, repos)
        values = np.where(failed[..., None], fallback.predict(panel, origins), values)

    row, origin, step, signal = np.nonzero(wanted)
    point, low, high = values[wanted].astype(np.float64).clip(0).T
    # The quantiles of a count are whole numbers: a q10 of 0.01 would miss every quiet bin.
    low, high = low.round(), high.round()
    start = np.datetime64(panel.start) + BIN_DAYS * (origins[origin] + step)
    return pl.DataFrame(
        {
            "repo": pl.Series(repos).gather(row),
            "signal": pl.Series(panel.signals).gather(signal),
            "bin_start": start,
            "step": step + 1,
            "forecast": point.clip(low, high),
            "q10": low,
            "q90": high,
            "actual": pl.Series(ahead(own.bins, origins, model.steps)[wanted], nan_to_null=True),
            "future": origins[origin] == panel.n_bins,
            "fallback": failed[wanted],
        }
    )
