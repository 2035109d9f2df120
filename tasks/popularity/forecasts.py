"""One stage for each model, or shard of one: the backtest, then the future."""

import json
from pathlib import Path

import polars as pl
from prefect.futures import PrefectFuture

from models.popularity.baselines import BASELINES
from models.popularity.forecaster import Forecaster
from models.popularity.panel import Panel
from models.popularity.paper.components import components
from models.popularity.protocol import backtest, first_scored_bin, future
from storage.days import midnight
from tasks.history import load_selection
from tasks.popularity.files import load_panel
from tasks.runtime.stage import Result, stage

REPOS_PER_SHARD = 5
MOST_SHARDS = 40

# Models are imported inside their stages, so that a worker loads torch or pmdarima only to use it.


@stage(name="lstm")
def shared_lstm(out: Path, counts: Result, steps: int, seed: int) -> None:
    from models.popularity.lstm.model import SharedLstm

    panel, top = load_panel(counts)
    _run(out, "lstm", SharedLstm(steps, seed), panel, top, panel.repos)


@stage(name="paper-lstm")
def paper_lstm(
    out: Path, counts: Result, history: Result | None, steps: int, look_back: int, seed: int
) -> None:
    """`history` has the events from which to tell the users that repositories share."""
    from models.popularity.paper.model import PaperLstm

    panel, top = load_panel(counts)
    users = None
    if history:
        selection = load_selection(history)
        cut = midnight(panel.bin_start(first_scored_bin(panel)))
        users = selection.events.filter(pl.col("created_at") < cut).join(selection.repos, on="key")
    model = PaperLstm(steps, components(top, users), seed, look_back)
    _run(out, "paper-lstm", model, panel, top, top)


@stage(name="arima {shard}")
def arima(out: Path, counts: Result, shard: int, shards: int, steps: int) -> None:
    from models.popularity.arima import Arima

    panel, top = load_panel(counts)
    repos = top[shard::shards]
    _run(out, "arima", Arima(steps), panel.only(repos), repos, repos)


def submit_arima(counts: Result, steps: int) -> list[PrefectFuture[Result]]:
    _, top = load_panel(counts)
    shards = min(MOST_SHARDS, -(-len(top) // REPOS_PER_SHARD))
    return [arima.submit(counts, shard, shards, steps) for shard in range(shards)]


@stage(name="{name}")
def popularity_baseline(out: Path, counts: Result, name: str, steps: int) -> None:
    panel, top = load_panel(counts)
    _run(out, name, BASELINES[name](steps), panel, top, panel.repos)


def _run(
    out: Path, name: str, model: Forecaster, panel: Panel, scored: list[str], forecast: list[str]
) -> None:
    past = backtest(model, panel, scored)
    (out / "choices.json").write_text(json.dumps([{"model": name} | c for c in model.choices()]))
    forecasts = pl.concat([past, future(model, panel, forecast)])
    forecasts.select(pl.lit(name).alias("model"), pl.all()).write_parquet(out / "forecasts.parquet")
