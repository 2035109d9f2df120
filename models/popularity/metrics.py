"""Errors of backtested forecasts. The paper's three RMSEs are one formula over different groups."""

import numpy as np
import polars as pl

from models.popularity.forecaster import DECILES, HIGH, LOW
from models.popularity.panel import Panel
from models.popularity.protocol import first_scored_bin

_ERROR = pl.col("forecast") - pl.col("actual")


def _pinball(forecast: pl.Expr, level: float) -> pl.Expr:
    miss = pl.col("actual") - forecast
    return pl.max_horizontal(level * miss, (level - 1) * miss)


ABSOLUTE_ERROR = _ERROR.abs()
SQUARED_ERROR = _ERROR.pow(2)
# The CRPS is twice the pinball loss, averaged over all levels. Here the deciles stand for them.
CRPS = 2 * pl.mean_horizontal(
    _pinball(pl.col("deciles").arr.get(number), level) for number, level in enumerate(DECILES)
)
METRICS = {
    "rmse": SQUARED_ERROR.mean().sqrt(),
    "mae": ABSOLUTE_ERROR.mean(),
    "mase": (ABSOLUTE_ERROR / pl.col("scale")).mean(),
    "coverage": pl.col("actual").is_between("q10", "q90").mean(),
    "pinball": (_pinball(pl.col("q10"), LOW) + _pinball(pl.col("q90"), HIGH)).mean() / 2,
}
TOTALS_METRICS = {"crps": CRPS.mean(), "mae": METRICS["mae"], "coverage": METRICS["coverage"]}


def scored(forecasts: pl.DataFrame, panel: Panel) -> pl.DataFrame:
    """Return the forecasts of wholly observed bins, each with its series' scale.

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


def bin_errors(scored: pl.DataFrame, *by: str) -> pl.DataFrame:
    """Compute METRICS for each signal, step, model and value of the columns `by`."""
    groups = ["signal", "step", *by, "model"]
    return scored.group_by(groups).agg(bins=pl.len(), **METRICS).sort(groups)


def totals_errors(totals: pl.DataFrame) -> pl.DataFrame:
    """Compute TOTALS_METRICS for each signal, horizon and model, on wholly observed windows."""
    groups = ["signal", "days", "model"]
    observed = totals.drop_nulls("actual")
    return observed.group_by(groups).agg(windows=pl.len(), **TOTALS_METRICS).sort(groups)
