"""The backtest and the future forecast, alike for every model."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from models.errors import NotEnoughData
from models.popularity.baselines import RecentLevel
from models.popularity.forecaster import Forecaster, TotalsForecaster
from models.popularity.horizons import BIN_DAYS
from models.popularity.panel import Panel, ahead

TRAINING_SHARE = 0.8
FEWEST_BINS = 15
FEWEST_BINS_PER_STEP = 4


def first_scored_bin(panel: Panel) -> int:
    """Return the number of the bin at which the backtest begins."""
    return int(TRAINING_SHARE * panel.n_bins)


def scored_origins(panel: Panel) -> np.ndarray:
    """Return the origins of the backtest."""
    return np.arange(first_scored_bin(panel), panel.n_bins)


def choose_repos(panel: Panel, top: int, steps: int) -> list[str]:
    """Choose the repositories to score, on the bins before the scored ones."""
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


def forecast_bins(
    model: Forecaster, panel: Panel, repos: list[str], origins: np.ndarray
) -> pl.DataFrame:
    """Forecast the bins from each origin, with a model that was fitted before the first of them.

    Bins past the data are kept only for the future, which is the origin at its end.
    """
    own = panel.only(repos)
    wanted = _forecastable(own, origins, model.steps)
    values = model.predict(panel, origins)
    failed = wanted & ~np.isfinite(values).all(axis=-1)
    if failed.any():
        fallback = RecentLevel(model.steps, 5, median=True)
        fallback.fit(panel.before(origins[0]), repos)
        values = np.where(failed[..., None], fallback.predict(panel, origins), values)

    row, origin, step, signal = np.nonzero(wanted)
    point, low, high = values[wanted].astype(np.float64).clip(0).T
    # The quantiles of a count are whole numbers: a q10 of 0.01 would miss every quiet bin.
    low, high = low.round(), high.round()
    return pl.DataFrame(
        {
            "repo": pl.Series(repos).gather(row),
            "signal": pl.Series(panel.signals).gather(signal),
            "bin_start": np.datetime64(panel.start) + BIN_DAYS * (origins[origin] + step),
            "step": step + 1,
            "forecast": point.clip(low, high),
            "q10": low,
            "q90": high,
            "actual": pl.Series(ahead(own.bins, origins, model.steps)[wanted], nan_to_null=True),
            "future": origins[origin] == panel.n_bins,
            "fallback": failed[wanted],
        }
    ).filter(pl.col("future") | (origins[origin] + step < panel.n_bins))


def forecast_totals(
    model: TotalsForecaster,
    panel: Panel,
    repos: list[str],
    origins: np.ndarray,
    days: Sequence[int],
) -> pl.DataFrame:
    """Forecast the sum over each number of `days`, as `forecast_bins` does the bins."""
    own = panel.only(repos)
    wanted = _forecastable(own, origins, len(days))
    deciles = model.predict_totals(panel, origins, days).astype(np.float64).clip(0).round()
    # A longer horizon cannot have fewer stars. `days` are in ascending order.
    deciles = np.maximum.accumulate(deciles, axis=2)[wanted]
    row, origin, horizon, signal = np.nonzero(wanted)
    first_day, length = BIN_DAYS * origins[origin], np.array(days)[horizon]
    return pl.DataFrame(
        {
            "repo": pl.Series(repos).gather(row),
            "signal": pl.Series(panel.signals).gather(signal),
            "start": np.datetime64(panel.start) + first_day,
            "days": length,
            "forecast": deciles[:, 4],
            "q10": deciles[:, 0],
            "q90": deciles[:, -1],
            "deciles": pl.Series(deciles, dtype=pl.Array(pl.Float64, deciles.shape[1])),
            "actual": pl.Series(own.totals(origins, days)[wanted], nan_to_null=True),
            "future": origins[origin] == panel.n_bins,
        }
    ).filter(pl.col("future") | (first_day + length <= BIN_DAYS * panel.n_bins))


def backtest(model: Forecaster, panel: Panel, repos: list[str]) -> pl.DataFrame:
    """Fit once before the scored bins, then forecast from each with all that precedes it."""
    origins = scored_origins(panel)
    model.fit(panel.before(origins[0]), repos)
    return forecast_bins(model, panel, repos, origins)


def future(model: Forecaster, panel: Panel, repos: list[str]) -> pl.DataFrame:
    """Fit on all the bins, and forecast those that follow."""
    model.fit(panel, repos)
    return forecast_bins(model, panel, repos, np.array([panel.n_bins]))


def _forecastable(panel: Panel, origins: np.ndarray, horizons: int) -> np.ndarray:
    """Tell [repo, origin, horizon, signal] by the data alone, so that all models score alike."""
    known = np.isfinite(panel.estimates[:, : origins[0]]).any(axis=1, keepdims=True)
    return (panel.fresh(origins) & known)[:, :, None].repeat(horizons, axis=2)
