"""The stages that forecast the last windows before the origin, to score them and find surges."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl

from models.errors import NotEnoughData
from models.evaluation.backtest import backtest
from models.history.history import History
from models.history.vocabulary import DAY_SECONDS, MAX_HORIZON_DAYS
from models.registry import BASELINES
from models.saving import load, save
from models.simulator.settings import TrainingSettings
from models.simulator.split import validation_start
from storage.schema import TIME
from tasks.runtime.stage import Result, stage
from tasks.simulation.files import load_history, profiled_bots
from tasks.watch.results import LATEST, conformed, skill_table

WINDOWS = 6
MIN_PATHS, MAX_PATHS = 20, 100
EVENTS_A_WINDOW = 1_500_000  # in all paths; a very busy cohort is scored on fewer
MAX_REPOS = 2_000
METRICS = ("count_mae", "count_crps", "type_crps", "quiet_brier", "cover80")


def _most_windows(days: int) -> int:
    return min(WINDOWS, 2 * MAX_HORIZON_DAYS // days)  # a clock reaches that far ahead


def _to_train_on(history: History, cut: datetime, days: int) -> History | None:
    """At least half of the history is left to train on."""
    span = (history.origin - history.time.min()) // DAY_SECONDS + 1
    for windows in range(min(_most_windows(days), span // 2 // days), 0, -1):
        with suppress(NotEnoughData):
            earlier = history.before(cut - timedelta(windows * days))
            validation_start(earlier)
            return earlier
    return None


@stage(name="train backtest", resumable=True)
def train_backtest(
    out: Path, past: Result, cut: datetime, days: int, settings: TrainingSettings | None, seed: int
) -> None:
    """Writes nothing if the history is too short, and with no `settings` only where to start."""
    if not (history := _to_train_on(load_history(past, cut), cut, days)):
        return
    (out / "start.txt").write_text(datetime.fromtimestamp(history.origin, UTC).isoformat())
    if settings:
        from models.watch.held_out import fit_held_out, shortened
        from tasks.supervision import supervised

        settings = shortened(settings)
        with supervised(
            out, "Training for the backtest", settings.epochs, settings.device
        ) as watch:
            network = fit_held_out(history, settings, seed, watch)
        save(network, out / "held-out")


def _starts(trained: Result, origin: datetime, days: int) -> list[datetime]:
    if not (trained / "start.txt").exists():
        return []
    earliest = datetime.fromisoformat((trained / "start.txt").read_text())
    windows = min(_most_windows(days), (origin - earliest).days // days)
    return [origin - timedelta(back * days) for back in range(windows, 0, -1)]


def _sample(history: History, before: datetime, seed: int) -> History:
    """A large cohort's skill is told well enough by a part of it, which must have a past."""
    if len(history) <= MAX_REPOS:
        return history
    repos = np.flatnonzero(history.birth < before.timestamp())
    return history.only(np.random.default_rng(seed).permutation(repos)[:MAX_REPOS])


@stage(name="backtest counts")
def backtest_counts(
    out: Path, selected: Result, origin: datetime, trained: Result, days: int, paths: int, seed: int
) -> None:
    history = load_history(selected, origin)
    starts, count_head, latest = _starts(trained, origin, days), [], None
    part = _sample(history, starts[0], seed) if starts else history
    affordable = int(EVENTS_A_WINDOW / (part.recent_rates.sum() * days + 1))
    paths = min(paths, MAX_PATHS, max(affordable, MIN_PATHS))
    if (trained / "held-out.json").exists():
        from models.simulator.counts.network import CountNetwork
        from models.watch.held_out import CountsAlone, latest_window, window_features

        network = load(CountNetwork, trained / "held-out")
        features = window_features(history, history.before(starts[0]))
        count_head = [CountsAlone(network=network, features=features)]
        latest = latest_window(network, features, days, profiled_bots(selected))
    judged = pl.DataFrame() if latest is None else latest
    conformed(judged, LATEST).write_parquet(out / "latest.parquet")

    metrics, origins = pl.DataFrame(), pl.Series(dtype=TIME)
    if starts:
        bounds = [*starts, starts[-1] + timedelta(days)]
        scores = backtest(part.as_of(bounds), count_head, paths, seed)
        if scores.losses.height:
            metrics = scores.metrics(seed).filter(pl.col("metric").is_in(METRICS))
            origins = scores.losses.filter(model=BASELINES[0])["origin"]
    skill_table("counts", metrics, origins).write_parquet(out / "skill.parquet")
