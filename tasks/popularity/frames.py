"""Forecasts popularity from a frame of counts, in this process and with no Prefect."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from models.popularity.horizons import (
    DEFAULT_DAYS,
    FEWEST_DAYS,
    MOST_DAYS,
    MOST_STEPS,
    total_horizons,
)
from models.popularity.influence import influence
from models.popularity.registry import BIN_MODELS, MODELS, with_baselines
from models.popularity.results import Popularity, combine_runs
from models.popularity.runs import run_model
from models.pretrained.weights import WeightsFiles
from models.seeding import one_thread
from storage.errors import InputError
from storage.tables.counts import clean_counts, read_count_table
from tasks.popularity.binning import bin_table


def forecast_popularity(
    counts: pl.DataFrame | str | Path,
    models: str | Sequence[str] = "lstm",
    *,
    steps: int = 3,
    days: Sequence[int] = DEFAULT_DAYS,
    top: int = 100,
    seed: int = 0,
    look_back: int = 8,
    weights: str | Path | None = None,
) -> Popularity:
    """Backtest, then forecast, stars and forks in bins of 10 days and summed over `days`.

    `counts` is a frame or a file with `repo`, `day`, and `stars`, `forks` or both. The baselines
    always run beside `models`. The other arguments are the options of `gitevolve popularity`.
    """
    names = [models] if isinstance(models, str) else list(models)
    if unknown := [name for name in names if name not in BIN_MODELS]:
        raise InputError(f"There is no model {unknown[0]!r}. Choose from {', '.join(BIN_MODELS)}.")
    if not 1 <= steps <= MOST_STEPS:
        raise InputError(f"`steps` is {steps}. Give from 1 to {MOST_STEPS} bins.")
    if not all(FEWEST_DAYS <= each <= MOST_DAYS for each in days):
        raise InputError(f"`days` is {days}. Give totals from {FEWEST_DAYS} to {MOST_DAYS} days.")
    if min(top, look_back) < 1:
        raise InputError("`top` and `look_back` must be at least 1.")

    if isinstance(counts, str | Path):
        table = read_count_table(Path(counts))
    else:
        table = clean_counts(pl.DataFrame(counts))
    binned = bin_table(table.counts, datetime.now(UTC).date(), top, steps, table.notes)
    files = WeightsFiles.find("popularity", Path(weights) if weights else None)
    offered = {"seed": seed, "look_back": look_back, "weights": files, "users": None}
    names, horizons, runs = with_baselines(names), total_horizons(days, steps), []
    with one_thread():
        for name in names:
            options = {option: offered[option] for option in MODELS[name].options}
            runs.append(run_model(name, binned, steps, horizons, **options))
    return combine_runs(binned, names, runs, influence(binned.panel.only(binned.top)), seed)
