"""Errors of backtested forecasts. The paper's three RMSEs are one formula over different groups."""

import numpy as np
import polars as pl

from models.popularity.forecaster import HIGH, LOW
from models.popularity.panel import Panel
from models.popularity.protocol import first_scored_bin

_ERROR = pl.col("forecast") - pl.col("actual")


def _pinball(column: str, quantile: float) -> pl.Expr:
    miss = pl.col("actual") - pl.col(column)
    return pl.max_horizontal(quantile * miss, (quantile - 1) * miss)


METRICS = {
    "rmse": _ERROR.pow(2).mean().sqrt(),
    "mae": _ERROR.abs().mean(),
    "mase": (_ERROR.abs() / pl.col("scale")).mean(),
    "coverage": pl.col("actual").is_between("q10", "q90").mean(),
    "pinball": (_pinball("q10", LOW) + _pinball("q90", HIGH)).mean() / 2,
}


def scored(forecasts: pl.DataFrame, panel: Panel) -> pl.DataFrame:
    """The forecasts of wholly observed bins, each with its series' scale.

    The scale is the mean change between bins before the scored ones, and null if there was none.
    """
    past = panel.before(first_scored_bin(panel))
    changes = np.ma.masked_invalid(np.abs(np.diff(past.estimates, axis=1)))
    scales = pl.DataFrame(
        {
            "repo": np.repeat(panel.repos, len(panel.signals)),
            "signal": np.tile(panel.signals, len(panel.repos)),
            "scale": changes.mean(axis=1).filled(0).ravel(),
        }
    ).filter(pl.col("scale") > 0)
    return forecasts.drop_nulls("actual").join(
        scales, on=["repo", "signal"], how="left", maintain_order="left"
    )


def summarise(scored: pl.DataFrame, *by: str) -> pl.DataFrame:
    groups = ["signal", "step", *by, "model"]
    return scored.group_by(groups).agg(bins=pl.len(), **METRICS).sort(groups)
