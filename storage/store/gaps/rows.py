"""A table's rows, counted by repository, type and day: all that its gaps are found from."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from storage.store.gaps.gap import Gap, Reason, holes
from storage.store.gaps.silences import LEAST_ACTIVE_DAYS, LEAST_POOLED_DAYS, Silence, Stream
from storage.store.intervals import DAY_MICROS, Intervals, subtract

OTHERS = ""  # the key of the quiet repositories of a huge table, pooled
OUTSIDE_TYPES = ("WatchEvent", "ForkEvent", "IssueCommentEvent")


@dataclass(frozen=True)
class Rows:
    """Counts of some of a table's rows. Repositories and types are numbered."""

    repo: np.ndarray
    type: np.ndarray
    day: np.ndarray
    count: np.ndarray
    from_users: np.ndarray  # how many of `count`

    def __len__(self) -> int:
        return len(self.day)

    def __getitem__(self, chosen: np.ndarray | slice) -> "Rows":
        return Rows(*(column[chosen] for column in vars(self).values()))

    def between(self, start: int, end: int) -> "Rows":
        """Return those from one time up to another."""
        return self[(self.day >= start // DAY_MICROS) & (self.day * DAY_MICROS < end)]

    def stream(self, observed: np.ndarray) -> Stream:
        """Pool the rows into one stream over the observed days."""
        is_pooled = len(self) and self.repo.min() < self.repo.max()
        least_days = LEAST_POOLED_DAYS if is_pooled else LEAST_ACTIVE_DAYS
        return Stream.of(self.day, self.count, observed, least_days)

    def users_stream(self, observed: np.ndarray) -> Stream:
        """Pool only the rows that do not depend on the maintainers."""
        return replace(self, count=self.from_users)[self.from_users > 0].stream(observed)


@dataclass(frozen=True)
class Table:
    """One table's rows before the origin, in order of repository, and the time that it claims."""

    rows: Rows
    keys: list[str]  # by repository number
    names: list[str]
    types: list[str]  # by type number
    covered: Intervals

    @classmethod
    def of(cls, counts: pl.DataFrame, types: Iterable[str], covered: Intervals) -> "Table":
        """Number the repositories and types in some of what `count_rows` gives."""
        names = sorted(types)
        day = pl.col("day")
        counts = counts.filter(
            pl.col("type").is_in(names),
            day >= covered[0][0] // DAY_MICROS,
            day * DAY_MICROS < covered[-1][1],
        )
        named = counts.group_by("key", "repo").agg(pl.max("day")).sort("key", "day", "repo")
        repos = named.unique("key", keep="last", maintain_order=True)
        numbered = counts.select(
            pl.col("key").cast(pl.Enum(repos["key"])).to_physical().cast(pl.Int64),
            pl.col("type").cast(pl.Enum(names)).to_physical(),
            "day",
            "count",
            "from_users",
        ).sort("key", "day", "type")
        rows = Rows(*(column.to_numpy() for column in numbered))
        return cls(rows, repos["key"].to_list(), repos["repo"].to_list(), names, covered)

    @cached_property
    def by_repo(self) -> dict[int, Rows]:
        """Return each repository's rows, by its number."""
        edges = self.rows.repo.searchsorted(np.arange(len(self.keys) + 1))
        return {
            number: self.rows[edges[number] : edges[number + 1]]
            for number, key in enumerate(self.keys)
            if key != OTHERS
        }

    def gap(
        self, repo: int, times: tuple[int, int], reason: Reason, only: str | None = None
    ) -> Gap:
        """Return a gap of one repository, in `only` one type or else in all."""
        ends_repo = only is None and times[1] == self.covered[-1][1]
        key, name = self.keys[repo], self.names[repo]
        return Gap(*times, reason, only, key=key, repo=name, ends_repo=ends_repo)

    def observed_days(self, gaps: list[Gap], *types: str) -> np.ndarray:
        """Return the numbers of the days on which all these types were observed, if in part."""
        left = self.covered
        for name in types:
            left = subtract(left, holes(gaps, name))
        days = [np.arange(start // DAY_MICROS, -(-end // DAY_MICROS)) for start, end in left]
        return np.unique(np.concatenate([np.empty(0, np.int64), *days]))

    def times(self, silence: Silence, observed: np.ndarray) -> tuple[int, int]:
        """Return when a silence among the observed days begins and ends."""
        start, end, leading, trailing = silence
        return (
            self.covered[0][0] if leading else int(observed[start - 1] + 1) * DAY_MICROS,
            self.covered[-1][1] if trailing else int(observed[end]) * DAY_MICROS,
        )
