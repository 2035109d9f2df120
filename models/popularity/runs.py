"""One model's backtest and forecast, which are made alike for every model."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

import numpy as np
import polars as pl

from models.popularity.forecaster import TotalsForecaster
from models.popularity.horizons import BIN_DAYS
from models.popularity.milestones import MILESTONE_DAYS, find_milestones
from models.popularity.panel import Panel
from models.popularity.protocol import forecast_bins, forecast_totals, scored_origins
from models.popularity.registry import MODELS


@dataclass(frozen=True)
class BinnedCounts:
    """What every model is given."""

    panel: Panel
    top: list[str]  # the repositories to score
    current: pl.DataFrame  # repo, signal and the current total, where it is known
    notes: list[str]  # what reading the counts has to tell the user


@dataclass(frozen=True)
class ModelRun:
    """The tables that one model gave, of `forecasts`, `totals` and `milestones`."""

    tables: dict[str, pl.DataFrame]
    choices: list[dict[str, Any]] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)


def run_model(
    name: str, counts: BinnedCounts, steps: int, days: Sequence[int], **options: Any
) -> ModelRun:
    """Backtest a model on the top, then fit it to all the bins and forecast the future."""
    entry, panel = MODELS[name], counts.panel
    model = entry.build(steps, **options)
    parts: dict[str, list[pl.DataFrame]] = {}

    def forecast(repos: list[str], origins: np.ndarray) -> None:
        model.fit(panel.before(origins[0]), repos)
        if entry.bins:
            parts.setdefault("forecasts", []).append(forecast_bins(model, panel, repos, origins))
        if isinstance(model, TotalsForecaster):
            totals = forecast_totals(model, panel, repos, origins, days)
            parts.setdefault("totals", []).append(totals)

    forecast(counts.top, scored_origins(panel))
    choices = [{"model": name} | choice for choice in model.choices()]
    now = np.array([panel.n_bins])
    repos = counts.top if entry.top_only else panel.repos
    forecast(repos, now)
    if isinstance(model, TotalsForecaster) and not entry.baseline:
        curves = forecast_totals(model, panel, repos, now, MILESTONE_DAYS)
        parts["milestones"] = [find_milestones(curves, counts.current)]

    tables = {
        table: pl.concat(frames).select(pl.lit(name).alias("model"), pl.all())
        for table, frames in parts.items()
    }
    caveats = model.caveats(_scored_windows(tables["forecasts"])) if entry.bins else []
    return ModelRun(tables, choices, caveats)


def _scored_windows(forecasts: pl.DataFrame) -> pl.DataFrame:
    start = pl.col("bin_start")
    scored = forecasts.filter(step=1).drop_nulls("actual").unique(["repo", "bin_start"])
    return scored.select("repo", first_day=start, last_day=start + timedelta(BIN_DAYS - 1))
