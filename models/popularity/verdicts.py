"""Compares each model with the best baseline, and tells a real difference from chance."""

from collections.abc import Iterator

import polars as pl

from models.evaluation.comparison import against_best_baseline
from models.popularity.horizons import BIN_DAYS
from models.popularity.metrics import ABSOLUTE_ERROR, CRPS, SQUARED_ERROR
from models.popularity.registry import BASELINES

# Resampling fewer independent parts than this would give too narrow an interval.
FEWEST_PARTS = 10
SCHEMA = pl.Schema(
    {
        "signal": pl.String,
        "days": pl.Int64,
        "metric": pl.String,
        "model": pl.String,
        "baseline": pl.String,
        "ratio": pl.Float64,
        "ratio_low": pl.Float64,
        "ratio_high": pl.Float64,
    }
)


def verdicts(forecasts: pl.DataFrame, totals: pl.DataFrame, seed: int) -> pl.DataFrame:
    """Judge the next bin by MAE and RMSE, and totals by CRPS, as ratios to the best baseline's.

    `verdict` is `better` or `worse` only if the 95% interval of the ratio excludes 1. Otherwise
    it is `unclear`.
    """
    next_bin = forecasts.filter(step=1).with_columns(start="bin_start", days=BIN_DAYS)
    tables = [
        SCHEMA.to_frame(),
        *_compare(next_bin, "mae", ABSOLUTE_ERROR, seed),
        *_compare(next_bin, "rmse", SQUARED_ERROR, seed, power=0.5),
        *_compare(totals, "crps", CRPS, seed),
    ]
    verdict = (
        pl.when(pl.col("ratio_high") < 1)
        .then(pl.lit("better"))
        .when(pl.col("ratio_low") > 1)
        .then(pl.lit("worse"))
        .otherwise(pl.lit("unclear"))
    )
    table = pl.concat(tables).with_columns(verdict=verdict)
    return table.sort(pl.col("signal") != "stars", "days", "metric", "model")


def _compare(
    forecasts: pl.DataFrame, metric: str, loss: pl.Expr, seed: int, power: float = 1
) -> Iterator[pl.DataFrame]:
    """Compare on each signal and horizon. The metric is the mean `loss`, raised to `power`."""
    observed = forecasts.drop_nulls("actual").with_columns(loss=loss)
    for (signal, days), windows in observed.group_by("signal", "days"):
        parts = windows.with_columns(part=_independent_part(windows, days))
        baselines = set(BASELINES) & set(windows["model"])
        compared = against_best_baseline(parts, ["loss"], baselines, seed, repo="part")
        of_baseline = pl.col("value") - pl.col("difference")
        measurable = pl.col("ratio").is_not_null() & (parts["part"].n_unique() >= FEWEST_PARTS)
        bounds = {
            f"ratio_{side}": pl.when(measurable).then(
                1 + pl.col(f"difference_{side}") / of_baseline
            )
            for side in ("low", "high")
        }
        yield (
            compared.filter(~pl.col("model").is_in(BASELINES))
            .with_columns(**bounds, signal=pl.lit(signal), days=days, metric=pl.lit(metric))
            .with_columns(pl.col("ratio", *bounds).clip(0) ** power, baseline="best_baseline")
            .select(*SCHEMA)
            .cast(SCHEMA)
        )


def _independent_part(windows: pl.DataFrame, days: int) -> pl.Expr:
    """Number what is resampled: repositories or, if those are few, stretches of their time.

    A stretch is two horizons long, since neighbouring windows overlap and miss alike.
    """
    since = (pl.col("start") - pl.min("start")).dt.total_days()
    stretch = since // (2 * days) if windows["repo"].n_unique() < FEWEST_PARTS else pl.lit(0)
    return pl.struct("repo", stretch=stretch).rank("dense")
