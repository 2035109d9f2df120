"""The repositories and moments for which a chance of no development can be given."""

from dataclasses import dataclass
from functools import cached_property
from zlib import crc32

import numpy as np
import polars as pl

from models.history.history import STALE_DAYS
from models.history.observed import ANY
from models.history.vocabulary import ALL_DAYS, DAY_SECONDS
from models.watch.activity import NO_CHANNEL, DevelopmentLog
from models.watch.names import QUIET_DAYS, YEAR_DAYS

HORIZONS = np.array([QUIET_DAYS, YEAR_DAYS])
MOSTLY = 0.9  # the share of a window that must have been observed for its outcome to count
MONTH_DAYS = 30


@dataclass(frozen=True)
class Cases:
    """Each row is one repository at one midnight. Only `outcomes` looks at what came after."""

    log: DevelopmentLog
    repo: np.ndarray
    time: np.ndarray
    channel: np.ndarray  # PUSH, or PULL where only merges show development

    @classmethod
    def of(cls, log: DevelopmentLog, repo: np.ndarray, time: np.ndarray) -> "Cases":
        """Keep the rows whose repository existed, and whose development could lately be seen."""
        cases = cls(log, repo, time, log.channel(repo, time))
        fresh = log.days_seen(repo, ANY, cases.ago(STALE_DAYS), time) > 0
        developed = log.development.between(repo, cases.ago(QUIET_DAYS), time) > 0
        watched = developed | (cases.seen(QUIET_DAYS) >= QUIET_DAYS / 2)
        return cases.only(fresh & watched & (cases.channel != NO_CHANNEL))

    @classmethod
    def at(cls, log: DevelopmentLog, times: np.ndarray, most_repos: int | None = None) -> "Cases":
        """Return the cohort's cases at each of the times, with up to `most_repos` at each.

        Repositories are picked by a hash of their key, so that later data changes no choice.
        """
        history = log.history
        order = np.argsort([crc32(key.encode()) for key in history.repos["key"]], kind="stable")
        picks = [np.sort(order[history.birth[order] < time][:most_repos]) for time in times]
        repo = np.concatenate([order[:0], *picks])
        return cls.of(log, repo, times.repeat([len(pick) for pick in picks]))

    @classmethod
    def monthly(cls, log: DevelopmentLog, since: int, most_repos: int | None = None) -> "Cases":
        """Return the cases since a time, on every 30th day as counted from 1970."""
        step = MONTH_DAYS * DAY_SECONDS
        return cls.at(
            log, np.arange(-(-since // step) * step, log.history.origin, step), most_repos
        )

    def __len__(self) -> int:
        return len(self.repo)

    def only(self, rows: np.ndarray) -> "Cases":
        """Return the rows that a mask or an index picks."""
        return Cases(self.log, self.repo[rows], self.time[rows], self.channel[rows])

    def ago(self, days: int) -> np.ndarray:
        """Return the time `days` before each case."""
        return self.time - days * DAY_SECONDS

    def seen(self, days: int) -> np.ndarray:
        """Return on how many of the last `days` development would have been seen."""
        return self.seen_since(self.ago(days))

    def seen_since(self, start: np.ndarray) -> np.ndarray:
        """Return on how many days since `start` development would have been seen."""
        return self.log.days_seen(self.repo, self.channel, start, self.time)

    @cached_property
    def last(self) -> np.ndarray:
        """The day of the last development, or -1."""
        return self.log.development.last(self.repo, self.time)

    @cached_property
    def idle(self) -> np.ndarray:
        """The observed days since the last development, or else since the first event."""
        return self.seen_since(self.last)

    def over_pauses(self, running: pl.Expr) -> np.ndarray:
        """Evaluate a running total or maximum of `pause` over the pauses that have ended."""
        result = np.zeros(len(self))
        row = self.log.development.cell.searchsorted(
            self.repo * ALL_DAYS + self.last // DAY_SECONDS
        )
        for channel, pauses in self.log.pauses.items():
            if (own := (self.channel == channel) & (self.last >= 0)).any():
                result[own] = pauses.select(running.over("repo")).to_series().to_numpy()[row[own]]
        return result

    @cached_property
    def longest_pause(self) -> np.ndarray:
        """The longest pause that ended in development, in observed days."""
        return self.over_pauses(pl.col("pause").cum_max())

    @cached_property
    def outcomes(self) -> tuple[np.ndarray, np.ndarray]:
        """[cases, horizons] each: whether the window had no development, and was observed."""
        ends = [self.time + days * DAY_SECONDS for days in HORIZONS]
        days = [self.log.development.between(self.repo, self.time, end) for end in ends]
        seen = [self.log.days_seen(self.repo, self.channel, self.time, end) for end in ends]
        over = np.column_stack(ends) <= self.log.history.origin
        return np.column_stack(days) == 0, over & (np.column_stack(seen) >= MOSTLY * HORIZONS)

    def windows(self, days: int) -> pl.DataFrame:
        """Return each case's next `days` as repo, first_day and last_day."""
        first = pl.Series(self.time // DAY_SECONDS)
        return pl.DataFrame(
            {
                "repo": self.log.history.repos["repo"].gather(self.repo),
                "first_day": first.cast(pl.Date),
                "last_day": (first + days - 1).cast(pl.Date),
            }
        )
