"""Joins several sources of daily counts into one corpus to pretrain on."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
import polars as pl

from models.counts.daily import DailyCounts
from models.counts.examples import Weeks
from models.errors import NotEnoughData
from models.history.vocabulary import TYPES

HELD_OUT_ONE_IN = 10
BUSY_EVENTS, BUSY_DAYS = 30, 56


class Source(Protocol):
    """Daily counts, when they were observed, and from when a repository's outcomes are fair."""

    @property
    def name(self) -> str:
        """What the card calls the source."""

    @property
    def counts(self) -> pl.DataFrame:
        """repo, type, day and count."""

    @property
    def coverage(self) -> pl.DataFrame:
        """repo, type, first_day and last_day."""

    @property
    def chosen(self) -> pl.DataFrame:
        """repo and chosen_on."""


def is_held_out(repo: str) -> bool:
    """Tell by its name alone, so that a repository is on the same side in every source."""
    return zlib.crc32(repo.partition("/")[2].encode()) % HELD_OUT_ONE_IN == 0


def _repos(source: Source, counts: pl.DataFrame) -> pl.DataFrame:
    """Each repository's days that may be outcomes.

    One that stops for good while it is busy was probably renamed, so its silence is not learned.
    """
    day = pl.col("day")
    busy = (
        pl.col("count").filter(day > day.max() - pl.duration(days=BUSY_DAYS)).sum() >= BUSY_EVENTS
    )
    spans = source.coverage.group_by("repo").agg(pl.min("first_day"), pl.max("last_day"))
    return (
        counts.group_by("repo")
        .agg(stopped=pl.when(busy).then(day.max()))
        .join(spans, "repo")
        .join(source.chosen, "repo", "left")
        .select(
            "repo",
            "first_day",
            source=pl.lit(source.name),
            chosen_on=pl.coalesce("chosen_on", "first_day"),
            last_day=pl.when(pl.col("last_day") - pl.col("stopped") > pl.duration(days=BUSY_DAYS))
            .then("stopped")
            .otherwise("last_day"),
        )
        .sort("repo")
    )


@dataclass(frozen=True)
class Corpus:
    """The sources' counts. A repository that is in several sources has a row for each."""

    repos: pl.DataFrame  # repo, source, first_day, chosen_on, last_day, held_out
    counts: DailyCounts

    @classmethod
    def of(cls, sources: Sequence[Source]) -> "Corpus":
        """Join the sources. A negative net count is taken as zero."""
        repos, counts, coverage = [], [], []
        for source in sources:
            positive = source.counts.filter(pl.col("type").is_in(TYPES), pl.col("count") > 0)
            repos.append(_repos(source, positive))
            numbers = repos[-1].select("repo").with_row_index("number", sum(map(len, repos[:-1])))
            counts.append(positive.join(numbers, "repo").with_columns(repo="number"))
            coverage.append(source.coverage.join(numbers, "repo").with_columns(repo="number"))
        if not any(map(len, repos)):
            raise NotEnoughData("The data holds no event of the ten modelled types to train on.")
        listed = pl.concat(repos)
        listed = listed.with_columns(held_out=pl.Series(map(is_held_out, listed["repo"])))
        return cls(listed, DailyCounts.from_tables(pl.concat(counts), pl.concat(coverage)))

    def weeks(self, held_out: bool, rng: np.random.Generator) -> Weeks:
        """List the weeks of the training or the held-out repositories. Sources weigh the same."""
        first, last = (
            self.repos[name].cast(pl.Int64).to_numpy() for name in ("chosen_on", "last_day")
        )
        end = np.where(self.repos["held_out"].to_numpy() == held_out, last + 1, 0)
        weeks = Weeks.of(self.counts, first, end, rng)
        source = self.repos["source"].rank("dense").to_numpy()[weeks.repo]
        return replace(weeks, weight=weeks.weight / np.bincount(source, weeks.weight)[source])
