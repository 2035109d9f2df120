"""A count head trained before the last few windows, and its forecasts of them."""

import math
from collections.abc import Collection, Iterator

import numpy as np
import polars as pl
import torch
from pydantic import InstanceOf

from models.history.history import STALE_DAYS, History
from models.history.observed import ANY
from models.history.vocabulary import DAY_SECONDS
from models.registry import DEFAULT_MODEL
from models.runs import runs
from models.simulator.calendar import fit_clock
from models.simulator.counts.features import WindowFeatures
from models.simulator.counts.network import CountNetwork, Counts
from models.simulator.counts.sampling import draw_counts
from models.simulator.counts.training import fit_counts
from models.simulator.interface import Simulator
from models.simulator.paths import Paths
from models.simulator.settings import TrainingSettings
from models.training import TrainerOptions
from models.watch.surges import first_time_shares, judge

REPOS_A_PART = 500
EVENTS_A_PART = 2_000_000


def window_features(history: History, known: History) -> WindowFeatures:
    """With the clock of the `known` past, which has not seen the windows to forecast."""
    return WindowFeatures(history, fit_clock(known))


def fit_held_out(
    past: History, settings: TrainingSettings, seed: int, options: TrainerOptions | None = None
) -> CountNetwork:
    return fit_counts(window_features(past, past), settings, seed, options)[0]


def shortened(settings: TrainingSettings) -> TrainingSettings:
    """Half the epochs: a backtest should cost much less than the forecast that it is about."""
    return settings.model_copy(update={"epochs": math.ceil(settings.epochs / 2)})


class CountsAlone(Simulator):
    """A count head's counts at uniform times, so that they can be scored like any paths."""

    name: str = DEFAULT_MODEL
    network: InstanceOf[CountNetwork]
    features: InstanceOf[WindowFeatures]

    def draw(self, history: History, days: int, paths: int, seed: int) -> Iterator[Paths]:
        rng, origin = np.random.default_rng([seed, history.origin]), history.origin
        keys = self.features.history.repos["key"]
        numbers = keys.search_sorted(history.repos["key"]).to_numpy().astype(int)
        load = history.recent_rates[history.live] * days * paths / EVENTS_A_PART + 1 / REPOS_A_PART
        for rows in runs(load):
            repos = history.live[rows]
            start, length = np.full(len(repos), origin), np.full(len(repos), days)
            with torch.inference_mode():
                forecast = self.network(self.features.describe(numbers[repos], start, length))
                counts = draw_counts(forecast, paths, rng)
            yield Paths.at_uniform_times(repos, counts, origin, origin + days * DAY_SECONDS, rng)


def latest_window(
    network: CountNetwork, features: WindowFeatures, days: int, bots: Collection[str]
) -> pl.DataFrame | None:
    """Judges the last days as far as they were observed, for what had a forecast at their start."""
    history = features.history
    start = history.origin - days * DAY_SECONDS
    repos = np.flatnonzero(history.birth < start)
    starts = np.full(len(repos), start)
    windows, counts = features.with_outcomes(repos, starts, np.full(len(repos), days))
    fresh = history.observed.between(repos, starts - STALE_DAYS * DAY_SECONDS, starts)[:, ANY] > 0
    seen = (windows.exposure.sum(dim=1) > 0) & torch.from_numpy(fresh)
    if not seen.any():
        return None
    with torch.inference_mode():
        parts = (network(windows.take(rows)) for rows in seen.nonzero()[:, 0].split(REPOS_A_PART))
        forecast = Counts(*(torch.cat(field, dim=1) for field in zip(*parts, strict=True)))
        judged = judge(forecast, counts[seen].numpy())
    repo = pl.Series(repos[seen.numpy()], dtype=pl.Int32)
    return (
        judged.with_columns(repo=repo, key=history.repos["key"].gather(repo))
        .join(first_time_shares(history, start, bots), "repo", "left", maintain_order="left")
        .drop("repo")
    )
