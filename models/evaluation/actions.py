"""Scores the forecasts of what is opened, closed and merged."""

from collections.abc import Collection, Iterable, Iterator

import numpy as np
import polars as pl

from models.actions.summary import count_quantities, known_quantities
from models.actions.vocabulary import QUANTITIES, SUBJECTS
from models.evaluation.comparison import against_best_baseline
from models.evaluation.metrics import cover80, crps
from models.evaluation.window import ACTIVE_DAYS, Window
from models.history.vocabulary import DAY_SECONDS
from models.simulator.paths import Paths

_TYPES = [SUBJECTS[each.subject] for each in QUANTITIES.values()]
_METRICS = pl.Schema(
    dict.fromkeys(["model", "quantity"], str)
    | {"crps": float, "cover80": float, "scored": int, "best_baseline": str}
    | dict.fromkeys(["ratio", "difference", "difference_low", "difference_high"], float)
)


class ActionTruth:
    """What was opened, closed and merged in a window, where the source says so throughout."""

    def __init__(self, window: Window) -> None:
        self.window, past = window, window.past
        still_known = known_quantities(window.later)[window.number]
        self.scored = known_quantities(past) & still_known & window.types[:, _TYPES]
        self.values = np.zeros(self.scored.shape, np.int64)
        repos, values, unnamed = count_quantities(window.truth, 1)
        self.values[repos] = values[..., 0]
        self.scored[repos] &= ~unnamed
        # Coverage of a dormant tracker's nearly certain zero says little.
        lately = past.time > past.origin - ACTIVE_DAYS * DAY_SECONDS
        active = np.zeros_like(window.types)
        active[past.repo[lately], past.type[lately]] = True
        self.active = active[:, _TYPES]


class ActionScorer:
    """Gathers one model's losses while its paths, which can be read only once, pass through."""

    def __init__(self, truth: ActionTruth, paths: int) -> None:
        self.truth, self.paths = truth, paths
        self.crps = np.abs(truth.values).astype(float)  # of a repository with only empty paths
        self.covered = cover80(np.zeros(paths), truth.values)

    def watching(self, parts: Iterable[Paths]) -> Iterator[Paths]:
        """Score each part, and yield it unchanged."""
        for part in parts:
            seen = self.truth.window.observed(part.take(np.isin(part.type, SUBJECTS)))
            repos, values, unnamed = count_quantities(seen, self.paths)
            real = self.truth.values[repos]
            self.crps[repos] = np.where(unnamed, np.nan, crps(values, real))
            self.covered[repos] = cover80(values, real)
            yield part

    def losses(self) -> pl.DataFrame:
        """Return key, quantity, crps and cover80. The CRPS is null if paths lack their actions."""
        scored = self.truth.scored
        repo, quantity = np.nonzero(scored)
        return pl.select(
            key=self.truth.window.past.repos["key"].gather(repo),
            quantity=pl.Series(list(QUANTITIES)).gather(quantity),
            crps=self.crps[scored],
            cover80=np.where(self.truth.active & (self.paths > 1), self.covered, np.nan)[scored],
        ).fill_nan(None)


def action_metrics(losses: pl.DataFrame, baselines: Collection[str], seed: int) -> pl.DataFrame:
    """Return a row for each quantity and each model that gives actions, with the best baseline."""
    tables = [_METRICS.to_frame()]
    for quantity in QUANTITIES:
        own = losses.filter(quantity=quantity).filter(~pl.col("crps").has_nulls().over("model"))
        if own.is_empty():
            continue
        means = own.group_by("model", maintain_order=True).agg(
            pl.first("quantity"), pl.mean("crps", "cover80"), scored=pl.len()
        )
        rivals = [name for name in means["model"] if name in baselines]
        compared = against_best_baseline(own, ["crps"], rivals, seed)
        table = means.join(compared, on="model", maintain_order="left")
        tables.append(table.select(_METRICS.names()).cast(_METRICS))
    return pl.concat(tables, rechunk=True).with_columns(pl.selectors.float().round(9))
