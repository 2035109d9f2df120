"""The backtest of the chance of no development, beside simpler ways to guess it."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from models.evaluation.bootstrap import difference_interval
from models.watch.activity import Activity
from models.watch.development import HORIZON, LAGS, Examples, Pasts, no_development
from models.watch.names import MODEL, QUIET_DAYS

ORIGINS = 8
IDLE_DAYS = (7, 30, QUIET_DAYS, 180, 365)
BASELINES = ("persistence", "base-rate", "own-rate", "own-share", "recency")
FORECASTS = pl.Schema(
    {"repo": pl.Int64, "origin": pl.Int64, "quiet": pl.Boolean}
    | dict.fromkeys([MODEL, *BASELINES], pl.Float64)
)


def _baselines(examples: Examples, pasts: Pasts, origin: int) -> dict[str, np.ndarray]:
    weights, year = examples.weights(origin), LAGS.index(365)

    def share_among(past_class: np.ndarray, own_class: np.ndarray) -> np.ndarray:
        quiet, every = (
            np.bincount(past_class, weights * counted, len(IDLE_DAYS) + 1)
            for counted in (examples.quiet, 1)
        )
        return ((quiet + 0.5) / (every + 1))[own_class]

    def idleness(of: Pasts) -> np.ndarray:
        return np.where(of.days[:, -1] > 0, np.digitize(of.idle, IDLE_DAYS), len(IDLE_DAYS))

    return {
        "persistence": (pasts.days[:, LAGS.index(QUIET_DAYS)] == 0).astype(float),
        "base-rate": share_among(0 * examples.pasts.repo, 0 * pasts.repo),
        "own-rate": np.exp(-pasts.days[:, year] / pasts.seen[:, year].clip(1) * QUIET_DAYS),
        "own-share": pasts.quiet_share(0.8, 0.3),
        "recency": share_among(idleness(examples.pasts), idleness(pasts)),
    }


def backtest(
    activity: Activity, examples: Examples, quarters_back: Iterable[int] = range(1, ORIGINS + 1)
) -> pl.DataFrame:
    """Each repository's chance from earlier origins, by each model, and what then happened."""
    history, frames = activity.history, [FORECASTS.to_frame()]
    for origin in (history.origin - back * HORIZON for back in quarters_back):
        pasts = Pasts.of(activity, np.arange(len(history)), np.full(len(history), origin))
        quiet, observed = pasts.outcomes(activity)
        if observed.any():
            chances = {MODEL: no_development(activity, examples, pasts, origin)}
            chances |= _baselines(examples, pasts, origin)
            rows = {"repo": pasts.repo, "origin": pasts.time, "quiet": quiet, **chances}
            frames.append(pl.DataFrame(rows, FORECASTS).filter(observed))
    return pl.concat(frames)


def brier_skill(forecasts: pl.DataFrame, seed: int) -> pl.DataFrame:
    """A row for each model. The interval comes from resampling whole repositories."""
    names = [MODEL, *BASELINES]
    errors = (pl.col(names) - pl.col("quiet").cast(pl.Float64)) ** 2
    by_repo = forecasts.group_by("repo").agg(errors.sum(), windows=pl.len()).sort("repo")
    sums, windows = by_repo.select(names).to_numpy(), by_repo["windows"].to_numpy()
    brier = sums.sum(axis=0) / windows.sum()
    best = 1 + brier[1:].argmin()
    low, high = difference_interval(sums - sums[:, [best]], windows, seed)
    return pl.DataFrame({"model": names, "value": brier}).with_columns(
        metric=pl.lit("brier"),
        best_baseline=pl.lit(names[best]),
        ratio=pl.col("value") / brier[best] if brier[best] else None,
        difference=brier - brier[best],
        difference_low=low,
        difference_high=high,
    )


def reliability(forecasts: pl.DataFrame) -> pl.DataFrame:
    """For each tenth of probability, the mean chance given and how often it came true."""
    tenth = (pl.col(MODEL) * 10).floor().clip(0, 9)
    return (
        forecasts.group_by(low=tenth / 10, high=(tenth + 1) / 10)
        .agg(forecast=pl.mean(MODEL), observed=pl.mean("quiet"), scored=pl.len().cast(pl.Int64))
        .with_columns(pl.selectors.float().round(9))
        .sort("low")
    )
