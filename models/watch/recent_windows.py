"""The pretrained count head's forecasts of a history's last windows, which it has not learned."""

from collections.abc import Collection, Iterator

import numpy as np
import polars as pl
import torch
from pydantic import InstanceOf

from models.counts.daily import DailyCounts
from models.counts.distribution import Counts, draw_counts
from models.counts.features import Windows, describe, with_outcomes
from models.counts.network import CountNetwork
from models.history.history import STALE_DAYS, History
from models.history.observed import ANY
from models.history.vocabulary import DAY_SECONDS, N_TYPES
from models.registry import DEFAULT_MODEL
from models.runs import runs
from models.simulator.interface import Simulator
from models.simulator.paths import Paths
from models.watch.surges import first_time_shares, judge, window_tails, without_bursts

REPOS_A_PART = 500
EVENTS_A_PART = 2_000_000


class CountsAlone(Simulator):
    """A count head's counts at uniform times, so that they can be scored like any paths."""

    name: str = DEFAULT_MODEL
    network: InstanceOf[CountNetwork]

    def draw(self, history: History, days: int, paths: int, seed: int) -> Iterator[Paths]:
        """Yield the paths, a few hundred repositories at a time."""
        rng, origin = np.random.default_rng([seed, history.origin]), history.origin
        daily = DailyCounts.of(history)
        load = history.recent_rates[history.live] * days * paths / EVENTS_A_PART + 1 / REPOS_A_PART
        for rows in runs(load):
            repos = history.live[rows]
            with torch.inference_mode():
                forecast = self.network(describe(daily, Windows.after(history, repos, days)))
            counts = draw_counts(forecast, paths, rng)
            yield Paths.at_uniform_times(repos, counts, origin, origin + days * DAY_SECONDS, rng)


def latest_forecasts(
    network: CountNetwork, history: History, days: int
) -> Iterator[tuple[np.ndarray, Counts, torch.Tensor]]:
    """Yield repositories, an ordinary forecast of their last `days`, and the real counts.

    The forecast is made from before those days. Both cover only what was observed, of the types
    that had a forecast when the days began.
    """
    start, daily = history.origin - days * DAY_SECONDS, DailyCounts.of(history)
    repos = np.flatnonzero(history.birth < start)
    starts, between = np.full(len(repos), start), history.observed.between
    fresh = between(repos, starts - STALE_DAYS * DAY_SECONDS, starts)[:, [ANY]] > 0
    seen = between(repos, starts, starts + days * DAY_SECONDS)[:, :N_TYPES] > 0
    types = history.known_types(repos, starts) & fresh & seen
    judged = np.flatnonzero(types.any(axis=1))
    for first in range(0, len(judged), REPOS_A_PART):
        rows = judged[first : first + REPOS_A_PART]
        windows = Windows.alike(repos[rows], start // DAY_SECONDS, days, types[rows])
        inputs, counts = with_outcomes(daily, windows)
        with torch.inference_mode():
            forecast = without_bursts(network(inputs))
        yield repos[rows], forecast, counts


def latest_window(
    network: CountNetwork, history: History, days: int, bots: Collection[str]
) -> pl.DataFrame | None:
    """Judge each repository's last `days` for a surge or a drop, or return None if none can be."""
    parts = [
        (repos, window_tails(forecast, counts))
        for repos, forecast, counts in latest_forecasts(network, history, days)
    ]
    if not parts:
        return None
    repos, tails = map(np.concatenate, zip(*parts, strict=True))
    repo, start = pl.Series(repos, dtype=pl.Int32), history.origin - days * DAY_SECONDS
    return (
        judge(tails)
        .with_columns(repo=repo, key=history.repos["key"].gather(repo))
        .join(first_time_shares(history, start, bots), "repo", "left", maintain_order="left")
        .drop("repo")
    )
