"""The watchlist's stages, as `check` and `simulate` chain them."""

import shutil
from collections.abc import Collection
from datetime import datetime
from pathlib import Path

import polars as pl

from flows.settings.simulate import SimulateSettings
from models.pretrained.weights import WeightsFiles
from models.registry import BASELINES
from models.watch.names import GONE, WEIGHTS
from storage.atomic import replacing
from storage.cohort import Cohort
from storage.forecasts import Forecasts
from storage.store.store import Store
from storage.workspace import Workspace
from tasks.runtime.futures import gather
from tasks.runtime.result import Result
from tasks.simulation.results import Sampled
from tasks.watch.backtest import backtest_counts
from tasks.watch.counts import review_counts
from tasks.watch.development import forecast_development
from tasks.watch.listing import MissingAndArchived, write_watchlist
from tasks.watch.results import Watched, read_table


def watch_development(
    space: Workspace,
    cohort: Cohort,
    history: Result,
    origin: datetime,
    end: datetime,
    seed: int,
    weights: Path | None = None,
    counts: Result | None = None,
    gone: Collection[str] = (),
) -> Watched:
    """Return the cohort's watchlist, which needs no simulation. `end` is where its data ends.

    `gone` names repositories that their host does not show, and that the store may never have seen.
    """
    store = Store(space)
    missing = store.absent(cohort, origin)
    keys = pl.Series([*read_table(history, "repos")["key"], *map(str.lower, missing)])
    # A fetch learns that a repository is archived some hours after the last whole day has ended.
    closed = store.closed(keys, origin, latest=origin == end)
    closed |= {name.lower(): GONE for name in gone if name in missing}
    ending = store.abrupt_ends(keys, end) if origin == end else {}
    others = MissingAndArchived(missing, closed, ending)
    development = forecast_development(history, origin, WeightsFiles.find(WEIGHTS, weights), seed)
    watchlist = write_watchlist(history, origin, development, others, counts)
    return Watched(watchlist, development, counts)


def watch(
    settings: SimulateSettings,
    sampled: Sampled,
    summary: Result,
    end: datetime,
) -> Watched:
    """Return the watchlist with a simulation's columns."""
    days, paths, seed, model = settings.days, settings.paths, settings.seed, settings.model
    space, cohort = settings.space, settings.cohort
    history, origin = sampled.history, sampled.origin
    weights = None if model in BASELINES else settings.count_weights()
    scoring = backtest_counts.submit(history, origin, weights, days, paths, seed)
    [backtest] = gather([scoring], "Backtesting")

    forecasts = Forecasts.of(space, cohort, model, days, seed)
    counts = review_counts(sampled, summary, backtest, forecasts.before(origin), days, paths)
    with replacing(forecasts.at(origin)) as draft:
        shutil.copyfile(counts / "moments.parquet", draft)
    # A folder of weights need not hold every model's.
    folder = settings.weights
    own = folder if folder and (folder / f"{WEIGHTS}.json").exists() else None
    return watch_development(space, cohort, history, origin, end, seed, own, counts)
