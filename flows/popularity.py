"""Backtests, then forecasts, stars and forks in 10-day bins and as totals."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from prefect import unmapped
from prefect.futures import PrefectFuture

from flows.report import remarks
from flows.runtime.flow import command_flow
from flows.runtime.output import deliver, output_folder
from flows.settings.popularity import PopularitySettings
from models.popularity.horizons import total_horizons
from models.popularity.registry import MODELS, with_baselines
from models.popularity.results import Popularity
from models.pretrained.weights import WeightsFiles
from storage.cohort import Cohort
from storage.days import midnight
from storage.store.store import Store
from storage.workspace import REPORT
from tasks.history import select_history
from tasks.popularity.counts import select_counts
from tasks.popularity.files import USER_FILES, load_counts, load_popularity
from tasks.popularity.forecasts import (
    rank_influence,
    run_popularity_model,
    run_popularity_shard,
    score_popularity,
    split_top,
)
from tasks.report.popularity import report_popularity
from tasks.runtime.futures import gather
from tasks.runtime.result import Result


@dataclass(frozen=True)
class PopularityResult:
    """The forecasts and their scores, and the files that hold them."""

    popularity: Popularity
    files: list[Path]


@command_flow
def popularity(settings: PopularitySettings) -> PopularityResult:
    """Backtest each model on the most popular repositories, then forecast the future."""
    counts = select_counts(
        settings.space,
        settings.cohort.pool,
        settings.counts,
        settings.date_order,
        settings.cohort.top,
        settings.steps,
        settings.seed,
    )
    folder = output_folder(settings, "popularity")
    models = with_baselines(settings.model)
    running = [run for model in models for run in _submit(model, counts, settings)]
    *runs, influence = gather([*running, rank_influence.submit(counts)], "Forecasting popularity")
    scores = score_popularity(counts, models, runs, influence, settings.seed)

    found = load_popularity(scores)
    about = remarks(settings.space, found.notes, from_store=not settings.counts)
    report = report_popularity(counts, scores, about)
    files = deliver([*(scores / name for name in USER_FILES), report / REPORT], folder, settings)
    return PopularityResult(found, files)


def _submit(name: str, counts: Result, settings: PopularitySettings) -> list[PrefectFuture[Result]]:
    """Give a model only what it uses, so that no other setting makes it run again."""
    model, steps = MODELS[name], settings.steps
    if model.sharded:
        return run_popularity_shard.map(split_top(counts), unmapped(counts), name, steps)
    offered: dict[str, Callable[[], object]] = {
        "seed": lambda: settings.seed,
        "look_back": lambda: settings.look_back,
        "weights": lambda: WeightsFiles.find("popularity", settings.weights),
        "users": lambda: None if settings.counts else _history(counts, settings),
    }
    options = {option: offered[option]() for option in model.options}
    days = total_horizons(settings.days, steps) if model.totals else []
    return [run_popularity_model.submit(counts, name, steps, days, options)]


def _history(counts: Result, settings: PopularitySettings) -> Result | None:
    """Select the top's events to the end, so that they have the names that the counts have.

    Return None if they have only daily counts, as after `fetch --type stars`.
    """
    binned = load_counts(counts)
    top, end = Cohort(repo=binned.top), midnight(binned.panel.bin_start(binned.panel.n_bins))
    if len(Store(settings.space).absent(top, end)) == len(binned.top):
        return None
    return select_history(settings.space, top, end)
