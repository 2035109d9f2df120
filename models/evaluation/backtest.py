"""Scores simulators over consecutive windows, always beside the baselines."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import polars as pl

from models.errors import NotEnoughData
from models.evaluation.actions import ActionScorer, ActionTruth, action_metrics
from models.evaluation.comparison import against_best_baseline
from models.evaluation.metrics import LOSSES, ks_distance
from models.evaluation.window import Window
from models.history.history import History
from models.registry import BASELINES, SIMULATORS, baseline_paths, distinct_paths
from models.simulator.interface import Simulator
from models.simulator.paths import Paths

# A model's paths, and how many each repository has.
Forecast = tuple[Iterable[Paths], int]


class Scores(NamedTuple):
    """What one or more windows contribute to the metrics."""

    losses: pl.DataFrame  # model, origin, repo, key, each of `LOSSES`, and cover80
    gaps: pl.DataFrame  # model (null for the truth), seconds between events, count
    actions: pl.DataFrame  # key, quantity, crps, cover80, model, origin

    @classmethod
    def joined(cls, parts: Iterable["Scores"]) -> "Scores":
        """Put several windows' scores together."""
        return cls(*(pl.concat(tables, rechunk=True) for tables in zip(*parts, strict=True)))

    def metrics(self, seed: int) -> pl.DataFrame:
        """Return a row for each model and metric. It is a mean over repositories and windows."""
        if self.losses.is_empty():
            raise NotEnoughData(
                "Nothing was observed in the windows to score. See `gitevolve status`, then choose "
                "another origin or get the history with `gitevolve fetch`."
            )
        by_model = self.losses.group_by("model", maintain_order=True)
        means = by_model.agg(pl.col(*LOSSES, "cover80").mean())
        distances = pl.Series(values=map(self._gap_distance, means["model"]), dtype=pl.Float64)
        compared = against_best_baseline(self.losses, list(LOSSES), BASELINES, seed).drop("value")
        return (
            means.with_columns(gap_ks=distances)
            .unpivot(index="model", variable_name="metric")
            .join(compared, on=["model", "metric"], how="left", maintain_order="left")
            .with_columns(pl.selectors.float().round(9), scored=self.losses.height // means.height)
        )

    def action_metrics(self, seed: int) -> pl.DataFrame:
        """Return a row for each model and each quantity, such as opened issues, that was scored."""
        return action_metrics(self.actions, BASELINES, seed)

    def _gap_distance(self, model: str) -> float | None:
        count, name = pl.col("count"), pl.col("model")
        tally = self.gaps.group_by("seconds").agg(
            real=count.filter(name.is_null()).sum(), sampled=count.filter(name == model).sum()
        )
        real, sampled = tally.sort("seconds").drop("seconds").to_numpy().T
        return ks_distance(real, sampled) if real.any() and sampled.any() else None


def entrants(simulators: Iterable[Simulator]) -> list[Simulator]:
    """Return the simulators other than the baselines, which are always scored. No name repeats."""
    others = [s for s in simulators if not (s.name in BASELINES and type(s) is SIMULATORS[s.name])]
    for name, times in Counter([*BASELINES, *(s.name for s in others)]).items():
        if times > 1:
            raise ValueError(f"{times} simulators are called {name!r}. Give each its own name.")
    return others


def score_window(
    window: Window, forecasts: Mapping[str, Forecast], paths: int, seed: int
) -> Scores:
    """Score the forecasts of one window, and those of the baselines."""
    scored = {name: forecast for name, forecast in forecasts.items() if name not in BASELINES}
    for name in BASELINES:
        parts = baseline_paths(name, window.past, window.days, paths, seed)
        scored[name] = parts, distinct_paths(name, paths)
    losses, gaps = [], [window.true_gaps().with_columns(model=pl.lit(None, pl.String))]
    truth, actions = ActionTruth(window), []
    for name, (paths_of_model, n) in scored.items():
        scorer = ActionScorer(truth, n)
        own_losses, own_gaps = window.score(scorer.watching(paths_of_model), n)
        actions.append(scorer.losses().with_columns(model=pl.lit(name), origin=window.past.end))
        model, origin = (pl.repeat(value, own_losses.height) for value in (name, window.past.end))
        losses.append(own_losses.select(model.alias("model"), origin.alias("origin"), pl.all()))
        gaps.append(own_gaps.with_columns(model=pl.lit(name)))
    all_gaps = pl.concat(gaps).sort("model", "seconds")
    return Scores(pl.concat(losses, rechunk=True), all_gaps, pl.concat(actions, rechunk=True))


def backtest(
    histories: Iterable[History], simulators: Sequence[Simulator], paths: int, seed: int
) -> Scores:
    """Score fitted simulators on the window from the end of each history to the end of the next."""
    scores = []
    for past, later in pairwise(histories):
        window = Window(past, later)
        forecasts = {s.name: (s.draw(past, window.days, paths, seed), paths) for s in simulators}
        scores.append(score_window(window, forecasts, paths, seed))
    return Scores.joined(scores)
