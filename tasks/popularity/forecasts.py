"""The stages that run each model, test for influence, and score the runs together."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from models.popularity.protocol import first_scored_bin
from models.popularity.results import combine_runs
from models.popularity.runs import ModelRun, run_model
from models.saving import load, save
from storage.days import midnight
from tasks.history import load_selection
from tasks.popularity.files import load_counts, save_popularity
from tasks.runtime.result import Result
from tasks.runtime.stage import stage

REPOS_PER_SHARD = 10
MOST_SHARDS = 40


@stage(name="{model}")
def run_popularity_model(
    out: Path, counts: Result, model: str, steps: int, days: list[int], options: dict[str, Any]
) -> None:
    """Backtest a model and forecast with it. The option `users` is given as a selected history."""
    binned = load_counts(counts)
    if history := options.get("users"):
        selection, panel = load_selection(history), binned.panel
        cut = midnight(panel.bin_start(first_scored_bin(panel)))
        users = selection.events.filter(pl.col("created_at") < cut).join(selection.repos, on="key")
        options = options | {"users": users}
    save(run_model(model, binned, steps, days, **options), out / "run")


def split_top(counts: Result) -> list[list[str]]:
    """Deal the scored repositories into shards, so that each gets large and small ones."""
    top = load_counts(counts).top
    shards = min(MOST_SHARDS, -(-len(top) // REPOS_PER_SHARD))
    return [top[shard::shards] for shard in range(shards)]


@stage(name="{model} from {repos[0]}")
def run_popularity_shard(
    out: Path, repos: list[str], counts: Result, model: str, steps: int
) -> None:
    """Run, on these repositories alone, a model that fits each series by itself."""
    binned = load_counts(counts)
    shard = replace(binned, panel=binned.panel.only(repos), top=repos)
    save(run_model(model, shard, steps, days=[]), out / "run")


@stage(name="influence")
def rank_influence(out: Path, counts: Result) -> None:
    """Test which of the scored repositories lead which."""
    from models.popularity.influence import influence  # scipy.stats is slow to import

    binned = load_counts(counts)
    influence(binned.panel.only(binned.top)).write_parquet(out / "influence.parquet")


@stage(name="score popularity", in_worker=False)
def score_popularity(
    out: Path, counts: Result, models: list[str], runs: list[Result], influence: Result, seed: int
) -> None:
    """Put the runs of `models` in one set of files, with their scores."""
    tests = pl.read_parquet(influence / "influence.parquet", glob=False)
    loaded = [load(ModelRun, run / "run") for run in runs]
    save_popularity(out, combine_runs(load_counts(counts), models, loaded, tests, seed))
