"""Each repository's days of development and of use, and when development could have been seen."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from models.history.history import History, is_bot
from models.history.vocabulary import ALL_DAYS, DAY_SECONDS, TYPES

PUSH, PULL = TYPES.index("PushEvent"), TYPES.index("PullRequestEvent")
_PASSING = [TYPES.index("WatchEvent"), TYPES.index("ForkEvent")]


def by_people(events: pl.DataFrame, bots: Collection[str]) -> pl.DataFrame:
    """An unknown actor counts as a person: many sources do not say who merged."""
    actor = pl.col("actor")
    return events.filter(~(is_bot(actor) | actor.is_in(list(bots))).fill_null(False))


@dataclass(frozen=True)
class Marks:
    """Things that happened, each in one repository on one day. Times are midnights."""

    cell: np.ndarray  # ascending

    @classmethod
    def of(cls, events: pl.DataFrame) -> "Marks":
        cell = pl.col("repo").cast(pl.Int64) * ALL_DAYS + pl.col("time") // DAY_SECONDS
        return cls(events.select(cell).to_series().to_numpy())

    @cached_property
    def daily(self) -> "Marks":
        return Marks(self.cell[np.diff(self.cell, prepend=-1) > 0])

    @property
    def repo(self) -> np.ndarray:
        return self.cell // ALL_DAYS

    @property
    def time(self) -> np.ndarray:
        return self.cell % ALL_DAYS * DAY_SECONDS

    def _row(self, repo: np.ndarray, time: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.cell, repo * ALL_DAYS + (time // DAY_SECONDS).clip(0))

    def between(self, repo: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        return self._row(repo, end) - self._row(repo, start)

    def last(self, repo: np.ndarray, time: np.ndarray, nth: int = 1) -> np.ndarray:
        """The day of the nth last mark before `time`, or -1."""
        cell = np.append(-1, self.cell)[(self._row(repo, time) - nth + 1).clip(0)]
        return np.where(cell // ALL_DAYS == repo, cell % ALL_DAYS * DAY_SECONDS, -1)


@dataclass(frozen=True)
class Activity:
    """Development is a push or a merge by a person. All else that people do is use."""

    history: History
    development: Marks  # one for each day that had any
    use: Marks
    talk: Marks  # use other than stars and forks
    proposals: Marks  # pull requests opened
    hides_merges: (
        np.ndarray
    )  # [repos]: the source has more than openings of pull requests, yet no merge

    @classmethod
    def of(cls, history: History, bots: Collection[str] = ()) -> "Activity":
        pull = pl.col("type") == PULL
        merge = pull & pl.col("action").eq_missing("merged")
        develops = merge | (pl.col("type") == PUSH)
        events = by_people(history.events, bots).drop("actor")
        use = events.filter(~develops)
        scope = history.observed.repo_scope
        pulls, merges = (
            np.isin(scope, scope[history.events.filter(kind)["repo"].to_numpy()])
            for kind in (pull & pl.col("action").ne_missing("opened"), merge)
        )
        return cls(
            history,
            Marks.of(events.filter(develops)).daily,
            Marks.of(use),
            Marks.of(use.filter(~pl.col("type").is_in(_PASSING))),
            Marks.of(use.filter(pull, action="opened")),
            pulls & ~merges,
        )

    def channel(self, repo: np.ndarray, time: np.ndarray) -> np.ndarray:
        """The type that shows development: pushes, as a merge is one too, else merges, else -1."""
        known = self.history.known_types(repo, time)
        return np.select(
            [known[:, PUSH], known[:, PULL] & ~self.hides_merges[repo]], [PUSH, PULL], -1
        )

    def days_seen(
        self, repo: np.ndarray, channel: np.ndarray, start: np.ndarray, end: np.ndarray
    ) -> np.ndarray:
        """The days of a repository's life on which development would have been seen."""
        born = self.history.birth[repo] // DAY_SECONDS * DAY_SECONDS
        seen = self.history.observed.between(repo, np.maximum(start, born), end)
        return seen[np.arange(len(repo)), channel] * (channel >= 0) / DAY_SECONDS
