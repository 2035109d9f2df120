"""Running totals by repository and day, from which any window's counts are two look-ups."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from models.history.history import History, is_bot
from models.history.vocabulary import DAY, N_TYPES, TYPES

_DAYS = 2**17  # packs a repository and a day into one sortable number


def _signals() -> dict[str, pl.Expr]:
    """What a day held, besides its events by type. None of it looks past that day."""
    action = pl.col("action")
    pull = pl.col("type") == TYPES.index("PullRequestEvent")
    return {
        "active": pl.lit(1),
        "damped": pl.len().sqrt().round(),
        "actors": pl.col("actor").n_unique(),
        "bots": is_bot(pl.col("actor")).sum(),
        "newcomers": pl.col("newcomer").sum(),
        "returning": pl.col("returning").sum(),
        "opened": (action == "opened").sum(),
        "closed": ((action == "closed") & ~pull).sum(),
        "merged": (action == "merged").sum(),
    }


N_SIGNALS = len(_signals())


@dataclass(frozen=True)
class Ledger:
    cell: np.ndarray  # [active days], ascending
    totals: np.ndarray  # [active days + 1, types + signals], before each cell

    @classmethod
    def of(cls, history: History) -> "Ledger":
        named = pl.col("actor").is_not_null()
        cell = pl.col("repo").cast(pl.Int64) * _DAYS + pl.col("time") // DAY
        days = (
            history.events.with_columns(cell=cell)
            .with_columns(
                newcomer=named & pl.struct("repo", "actor").is_first_distinct(),
                returning=named & pl.struct("cell", "actor").is_first_distinct(),
            )
            .with_columns(pl.col("returning") & ~pl.col("newcomer"))
            .group_by("cell")
            .agg(
                *((pl.col("type") == kind).sum().alias(name) for kind, name in enumerate(TYPES)),
                **_signals(),
            )
            .sort("cell")
        )
        totals = np.zeros((days.height + 1, N_TYPES + N_SIGNALS), np.int32)
        np.cumsum(days.drop("cell").cast(pl.Int32).to_numpy(), axis=0, out=totals[1:])
        return cls(days["cell"].to_numpy(), totals)

    def _row(self, repo: np.ndarray, time: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.cell, repo * _DAYS + (time // DAY).clip(0))

    def between(self, repo: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """[queries, types + signals], for intervals from one midnight to another."""
        return self.totals[self._row(repo, end)] - self.totals[self._row(repo, start)]

    def last_active(self, repo: np.ndarray, time: np.ndarray) -> np.ndarray:
        """The end of the last day with an event; there must be one before `time`."""
        return (self.cell[self._row(repo, time) - 1] % _DAYS + 1) * DAY
