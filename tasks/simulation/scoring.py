"""The stages that score each window and pool the scores."""

from datetime import datetime, timedelta
from pathlib import Path

import polars as pl

from models.errors import NotEnoughData
from models.evaluation.baselines import baseline_paths, distinct_paths
from models.evaluation.comparison import TRUTH, compare
from models.evaluation.names import BASELINES
from models.evaluation.window import Window
from tasks.runtime.stage import Result, stage
from tasks.simulation.files import load_history, load_paths


@stage(name="score {origin:%Y-%m-%d}")
def score_window(
    out: Path,
    selected: Result,
    later: Result,
    origin: datetime,
    days: int,
    shards: dict[str, list[Result]],
    paths: int,
    seed: int,
) -> None:
    """`later` is the history at the window's end; `shards` holds the trained models' paths."""
    past = load_history(selected, origin)
    window = Window(past, load_history(later, origin + timedelta(days)))
    entrants = {name: load_paths(results) for name, results in shards.items()}
    entrants |= {name: baseline_paths(name, past, days, paths, seed) for name in BASELINES}
    losses, gaps = [], [window.true_gaps().with_columns(model=pl.lit(TRUTH))]
    for name, parts in entrants.items():
        own_losses, own_gaps = window.score(parts, distinct_paths(name, paths))
        losses.append(own_losses.with_columns(model=pl.lit(name), origin=origin))
        gaps.append(own_gaps.with_columns(model=pl.lit(name)))
    pl.concat(losses, rechunk=True).write_parquet(out / "losses.parquet")
    all_gaps = pl.concat(gaps, how="vertical_relaxed").sort("model", "seconds")
    all_gaps.rechunk().write_parquet(out / "gaps.parquet")


@stage(name="metrics", in_worker=False)
def pool_scores(out: Path, scores: list[Result], seed: int) -> None:
    losses, gaps = (
        pl.read_parquet([score / f"{name}.parquet" for score in scores], glob=False)
        for name in ("losses", "gaps")
    )
    if losses.is_empty():
        raise NotEnoughData(
            "Nothing was observed in the windows to score. See `gitevolve status`, then choose "
            "another origin or get the history with `gitevolve fetch`."
        )
    scored = pl.lit(losses.select("key", "origin").n_unique())
    metrics = compare(losses, gaps, seed).with_columns(scored=scored)
    metrics.write_parquet(out / "metrics.parquet")
