"""Running totals by repository and day, from which any window's counts are two look-ups."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from models.history.history import History, is_bot
from models.history.marks import CELL, Marks
from models.history.pieces import by_repo, first_with_person
from models.history.vocabulary import DAY_SECONDS, N_TYPES, TYPES


def _signals() -> dict[str, pl.Expr]:
    """What a day held, besides its events by type. None of it looks past that day."""
    action, named = pl.col("action"), pl.col("actor").is_not_null()
    pull = pl.col("type") == TYPES.index("PullRequestEvent")
    today, newcomer = first_with_person(pl.col("cell")), first_with_person(pl.col("repo"))
    return {
        "actors": today,
        "bots": is_bot(pl.col("actor")),
        "newcomers": named & newcomer,
        "returning": named & today & ~newcomer,
        "opened": action == "opened",
        "closed": (action == "closed") & ~pull,
        "merged": action == "merged",
    }


N_SIGNALS = 2 + len(_signals())


def _days(events: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The cells, and what each held: types, whether active, the root of its size, and signals."""
    events = events.with_columns(cell=CELL)
    flags = events.lazy().select(
        *((pl.col("type") == kind).alias(name) for kind, name in enumerate(TYPES)), **_signals()
    )
    cell = events["cell"].to_numpy()
    first = np.flatnonzero(np.diff(cell, prepend=-1))
    marks = flags.fill_null(False).collect().to_numpy(order="c")
    sums = np.add.reduceat(marks, first, dtype=np.int32)
    damped = np.sqrt(np.diff(first, append=len(cell))).round().astype(np.int32)
    columns = [sums[:, :N_TYPES], np.ones_like(damped), damped, sums[:, N_TYPES:]]
    return cell[first], np.column_stack(columns)


@dataclass(frozen=True)
class DailyCounts:
    days: Marks  # the active ones
    totals: np.ndarray  # [active days + 1, types + signals], before each cell

    @classmethod
    def of(cls, history: History) -> "DailyCounts":
        changes = (np.diff(history.repo) > 0) | (np.diff(history.time // DAY_SECONDS) > 0)
        cell = np.empty(np.count_nonzero(changes) + 1, np.int64)
        totals, done = np.zeros((len(cell) + 1, N_TYPES + N_SIGNALS), np.int32), 0
        for cells, held in map(_days, by_repo(history.events)):
            rows = slice(done, done + len(cells))
            cell[rows], totals[1:][rows] = cells, totals[done] + held.cumsum(axis=0, dtype=np.int32)
            done = rows.stop
        return cls(Marks(cell), totals)

    def between(self, repo: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """[queries, types + signals], for intervals from one midnight to another."""
        return (
            self.totals[self.days.position(repo, end)]
            - self.totals[self.days.position(repo, start)]
        )

    def last_active(self, repo: np.ndarray, time: np.ndarray) -> np.ndarray:
        """The end of the last day with an event; there must be one before `time`."""
        return self.days.last(repo, time) + DAY_SECONDS
