"""The stages that score each window and pool the scores."""

from datetime import datetime, timedelta
from pathlib import Path

import polars as pl

from models.evaluation import backtest
from models.evaluation.backtest import Scores
from models.evaluation.window import Window
from tasks.runtime.result import Result
from tasks.runtime.stage import stage
from tasks.simulation.files import load_history, load_paths


@stage(name="score {origin:%Y-%m-%d}")
def score_window(
    out: Path,
    history: Result,
    later: Result,
    origin: datetime,
    days: int,
    sampled: dict[str, tuple[list[Result], int]],
    paths: int,
    seed: int,
) -> None:
    """Score each model's shards and number of paths, given the history at the window's end."""
    window = Window(load_history(history, origin), load_history(later, origin + timedelta(days)))
    forecasts = {name: (load_paths(shards), n) for name, (shards, n) in sampled.items()}
    for name, table in backtest.score_window(window, forecasts, paths, seed)._asdict().items():
        table.rechunk().write_parquet(out / f"{name}.parquet")


@stage(name="metrics", in_worker=False)
def pool_scores(out: Path, windows: list[Result], seed: int) -> None:
    """Write the metrics over all windows, and the losses of each repository and window."""
    scores = Scores(
        *(
            pl.read_parquet([window / f"{name}.parquet" for window in windows], glob=False)
            for name in Scores._fields
        )
    )
    scores.metrics(seed).write_parquet(out / "metrics.parquet")
    scores.action_metrics(seed).write_parquet(out / "action_metrics.parquet")
    scores.losses.rechunk().write_parquet(out / "losses.parquet")
