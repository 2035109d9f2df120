"""Forecasts and backtests, with GitEvolve's simulators or the user's own."""

import json
import warnings
from collections.abc import Iterable
from datetime import timedelta
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl

from gitevolve.history import Day, start_of
from models.actions.summary import summarise_actions
from models.evaluation import backtest as scoring
from models.evaluation.outside import as_simulator
from models.history.history import History
from models.registry import SIMULATORS
from models.simulator.interface import SETTINGS_FILE, Request, Simulator
from models.simulator.summary import summarise_paths
from storage.errors import InputError


def forecast(
    model: Any, history: History, days: int = 16, paths: int = 100, seed: int = 0
) -> pl.DataFrame:
    """Return what a fitted model expects of each repository: the rows of forecast.parquet."""
    Request(days=days, paths=paths)
    parts = as_simulator(model).draw(history, days, paths, seed)
    table = summarise_paths(history, parts, days, paths)
    return table.with_columns(model=pl.lit(model.name), origin=history.end, days=days)


def forecast_actions(
    model: Any, history: History, days: int = 16, paths: int = 100, seed: int = 0
) -> pl.DataFrame:
    """Return what a fitted model expects to be opened, closed and merged: actions.parquet."""
    Request(days=days, paths=paths)
    table = summarise_actions(history, as_simulator(model).draw(history, days, paths, seed), paths)
    return table.with_columns(model=pl.lit(model.name), origin=history.end, days=days)


def backtest(
    history: History,
    simulators: Iterable[Any] = (),
    *,
    windows: int = 12,
    days: int = 16,
    paths: int = 100,
    seed: int = 0,
    origin: Day | None = None,
    actions: bool = False,
    return_losses: bool = False,
    progress: bool = False,
) -> Any:
    """Score simulators and the baselines on past windows, and return the rows of metrics.parquet.

    Each simulator is fitted once, on what was known before the first window.

    Args:
        history: The history whose end is scored.
        simulators: Objects with a `name`, `fit(history)` and `sample(history, days, paths, seed)`.
        windows: How many consecutive windows to score.
        days: The length of a window.
        paths: How many futures to sample for each repository.
        seed: The seed of the sampling and of the intervals.
        origin: The first day to score. By default, the windows end with the history.
        actions: Give the scores of what is opened, closed and merged: action_metrics.parquet.
        return_losses: Return a pair: the metrics, and the losses of each repository and window.
        progress: Show a progress bar.
    """
    Request(days=days, paths=paths)
    models = scoring.entrants(map(as_simulator, simulators))
    first = start_of(origin) if origin else history.end - timedelta(windows * days)
    bounds = [first + timedelta(window * days) for window in range(windows + 1)]
    if windows < 1 or bounds[-1] > history.end:
        raise ValueError(
            f"{windows} windows of {days} days from {first:%Y-%m-%d} do not fit in a history that "
            f"ends before {history.end:%Y-%m-%d}. Change `windows` or `origin`."
        )
    histories = history.as_of(bounds)
    if progress:
        from rich.progress import track  # Its import draws from the user's `random`.

        histories = iter(track(histories, "Backtesting", total=len(bounds), transient=True))
    past = next(histories)
    fitted = [model.fit(past) for model in models]
    scores = scoring.backtest(chain([past], histories), fitted, paths, seed)
    for model in fitted:
        for caveat in model.caveats(scores.losses, days):
            warnings.warn(caveat, stacklevel=2)
    metrics = scores.action_metrics(seed) if actions else scores.metrics(seed)
    return (metrics, scores.actions if actions else scores.losses) if return_losses else metrics


def load_model(folder: str | Path) -> Simulator:
    """Load a simulator that its `save` wrote. The files are plain data, and run no code."""
    folder = Path(folder)
    if not (folder / SETTINGS_FILE).is_file():
        raise InputError(f"{folder} has no {SETTINGS_FILE}. Give a folder that `save` wrote.")
    try:
        record = json.loads((folder / SETTINGS_FILE).read_text())
        name, settings = record["model"], record["settings"]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder / SETTINGS_FILE} is damaged. Save the model again.") from error
    if name not in SIMULATORS:
        raise InputError(
            f"{folder} holds a model named {name!r}. This version loads {', '.join(SIMULATORS)}."
        )
    return SIMULATORS[name](**settings).restored(folder)
