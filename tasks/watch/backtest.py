"""The stage that forecasts the last windows before the origin, to score them and find surges."""

from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl

from models.evaluation.backtest import backtest
from models.history.history import MIN_OBSERVED_DAYS, History
from models.history.vocabulary import DAY_SECONDS
from models.pretrained.weights import WeightsFiles, scored_windows
from models.registry import BASELINES
from storage.schema import TIME
from tasks.runtime.result import Result
from tasks.runtime.stage import stage
from tasks.simulation.files import load_history, profiled_bots
from tasks.watch.results import LATEST, conformed, save_sentences, skill_table

WINDOWS = 6
MIN_PATHS, MAX_PATHS = 20, 100
EVENTS_A_WINDOW = 1_500_000  # in all paths; a very busy cohort is scored on fewer
MAX_REPOS = 2_000
METRICS = ("count_mae", "count_crps", "type_crps", "quiet_brier", "cover80")


def _bounds(history: History, origin: datetime, days: int) -> list[datetime]:
    """Each window's start, and the last one's end. They take at most half of the history."""
    span = int(history.origin - history.time.min()) // DAY_SECONDS + 1
    windows = min(WINDOWS, min(span // 2, span - MIN_OBSERVED_DAYS - 1) // days)
    return [origin - timedelta(back * days) for back in range(windows, -1, -1)]


def _sample(history: History, before: datetime, seed: int) -> History:
    """A large cohort's skill is told well enough by a part of it, which must have a past."""
    if len(history) <= MAX_REPOS:
        return history
    repos = np.flatnonzero(history.birth < before.timestamp())
    return history.only(np.random.default_rng(seed).permutation(repos)[:MAX_REPOS])


@stage(name="backtest counts")
def backtest_counts(
    out: Path,
    selected: Result,
    origin: datetime,
    weights: WeightsFiles | None,
    days: int,
    paths: int,
    seed: int,
) -> None:
    """Score the pretrained count head beside the baselines, and judge the latest window by it.

    With no `weights`, only the baselines are scored.
    """
    history = load_history(selected, origin)
    bounds, count_head, latest = _bounds(history, origin, days), [], None
    metrics, origins, caveats = pl.DataFrame(), pl.Series(dtype=TIME), []
    if len(bounds) > 1:
        if weights:
            from models.counts.network import CountNetwork
            from models.watch.recent_windows import CountsAlone, latest_window

            network = CountNetwork.pretrained(weights)
            count_head = [CountsAlone(network=network)]
            latest = latest_window(network, history, days, profiled_bots(selected))
        part = _sample(history, bounds[0], seed)
        affordable = int(EVENTS_A_WINDOW / (part.recent_rates.sum() * days + 1))
        paths = min(paths, MAX_PATHS, max(affordable, MIN_PATHS))
        scores = backtest(part.as_of(bounds), count_head, paths, seed)
        if scores.losses.height:
            metrics = scores.metrics(seed).filter(pl.col("metric").is_in(METRICS))
            origins = scores.losses.filter(model=BASELINES[0])["origin"]
            if weights:
                caveats = weights.load().overlap(scored_windows(scores.losses, days)).notes()
    judged = pl.DataFrame() if latest is None else latest
    conformed(judged, LATEST).write_parquet(out / "latest.parquet")
    skill_table("counts", metrics, origins).write_parquet(out / "skill.parquet")
    save_sentences(out, caveats=caveats)
