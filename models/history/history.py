"""A cohort's events of the ten modelled types, and what was observed, before an origin."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property

import numpy as np
import polars as pl

from models.errors import NotEnoughData
from models.history.observed import ANY, Observed
from models.history.vocabulary import ALL_SECONDS, DAY_SECONDS, MEMORY_DAYS, N_TYPES, TYPES

STALE_DAYS = 14
RECENT_DAYS = 30
MIN_OBSERVED_DAYS = 7
PROFILE_COUNTS = ("followers", "following", "repos", "stars", "forks", "impact")
_PROFILES = pl.Schema(
    dict.fromkeys(["actor", "user_type", "country"], str) | dict.fromkeys(PROFILE_COUNTS, int)
)


def is_bot(actor: pl.Expr) -> pl.Expr:
    """Tell whether an actor is a bot. The store spells every bot that it knows `name[bot]`."""
    return actor.str.ends_with("[bot]")


def as_datetime(seconds: pl.Expr) -> pl.Expr:
    """Turn seconds since 1970 into times in UTC."""
    return pl.from_epoch(seconds).cast(pl.Datetime("us", "UTC"))


@dataclass(frozen=True, repr=False)
class History:
    """All that was known of some repositories before an origin. `to_frame` gives the events.

    Inside, repositories are numbered by their row in `repos`, and times are seconds since 1970.
    """

    origin: int
    repos: pl.DataFrame
    events: pl.DataFrame  # repo, type, time, actor, action; by repo and time
    observed: Observed
    profiles: pl.DataFrame = field(default_factory=_PROFILES.to_frame)  # of the users who have one

    @classmethod
    def of(
        cls,
        repos: pl.DataFrame,
        events: pl.DataFrame | pl.LazyFrame,
        coverage: pl.DataFrame,
        origin: datetime,
        profiles: pl.DataFrame | None = None,
    ) -> "History":
        """Make a history from the tables that the store selects."""
        repos = repos.sort("key")
        modelled = events.lazy().filter(pl.col("type").is_in(TYPES), pl.col("created_at") < origin)
        numbered = modelled.select(
            repo=pl.col("key").cast(pl.Enum(repos["key"])).to_physical().cast(pl.Int32),
            type=pl.col("type").cast(pl.Enum(TYPES)).to_physical().cast(pl.Int8),
            time=pl.col("created_at").dt.epoch("s"),
            actor="actor",
            action=pl.col("action").cast(pl.Categorical),
        ).collect(engine="streaming")
        moments = numbered.select(pl.col("repo").cast(pl.Int64) * ALL_SECONDS + pl.col("time"))
        if not moments.to_series().is_sorted():
            numbered = numbered.sort("repo", "time", maintain_order=True)
        observed = Observed.of(repos["scope"].to_numpy(), coverage)
        profiles = _PROFILES.to_frame() if profiles is None else profiles
        history = cls(int(origin.timestamp()), repos, numbered, observed, profiles)
        return history._without_the_eventless()

    def _without_the_eventless(self) -> "History":
        if self.events.is_empty():
            raise NotEnoughData(
                "The cohort has no event of the ten modelled types before "
                f"{self.end:%Y-%m-%d}. "
                "Choose a later origin, or ingest earlier data."
            )
        repo = self.events["repo"].to_numpy()
        kept = np.zeros(len(self), bool)
        kept[repo] = True
        events = self.events.with_columns(repo=(kept.cumsum(dtype=np.int32) - 1)[repo])
        observed = replace(self.observed, repo_scope=self.observed.repo_scope[kept])
        return History(self.origin, self.repos.filter(kept), events, observed, self.profiles)

    def before(self, origin: datetime) -> "History":
        """Return the history cut at an earlier origin. Facts and gaps stay as they are."""
        end = int(origin.timestamp())
        events = self.events.filter(pl.col("time") < end)
        earlier = replace(self, origin=end, events=events, observed=self.observed.before(end))
        return earlier._without_the_eventless()

    def as_of(self, origins: Sequence[datetime]) -> Iterator["History"]:
        """Yield the history as it was at each of some earlier origins, for a backtest."""
        return map(self.before, origins)

    def only(self, repos: np.ndarray) -> "History":
        """Return the history of the repositories with these numbers."""
        events = self.events.filter(pl.col("repo").is_in(repos.tolist()))
        return replace(self, events=events)._without_the_eventless()

    def __len__(self) -> int:
        return self.repos.height

    def __repr__(self) -> str:
        size = f"{self.events.height:,} events of {len(self):,} repositories"
        return f"<History: {size} before {self.end:%Y-%m-%d}>"

    @property
    def end(self) -> datetime:
        """The origin as a time in UTC: the history ends there, and a forecast starts there."""
        return datetime.fromtimestamp(self.origin, UTC)

    def to_frame(self) -> pl.DataFrame:
        """Return the events, by repository and time: repo, type, action, actor, created_at."""
        return self.events.select(
            repo=self.repos["repo"].gather(self.repo),
            type=pl.Series(TYPES).gather(self.type),
            action=pl.col("action").cast(pl.String),
            actor="actor",
            created_at=as_datetime(pl.col("time")),
        )

    def coverage(self) -> pl.DataFrame:
        """Return the stretches that were observed: repo, type, start, end."""
        scopes = self.repos.select("repo", scope=self.observed.repo_scope)
        stretches = scopes.join(self.observed.stretches(), on="scope", maintain_order="left_right")
        return stretches.select("repo", "type", as_datetime(pl.col("start", "end")))

    @cached_property
    def repo(self) -> np.ndarray:
        """The number of each event's repository."""
        return self.events["repo"].to_numpy().astype(np.int64)

    @cached_property
    def type(self) -> np.ndarray:
        """The number of each event's type."""
        return self.events["type"].to_numpy()

    @cached_property
    def time(self) -> np.ndarray:
        """The time of each event."""
        return self.events["time"].to_numpy()

    @cached_property
    def birth(self) -> np.ndarray:
        """The time of each repository's first event."""
        return self.time[np.searchsorted(self.repo, np.arange(len(self)))]

    @cached_property
    def recent_rates(self) -> np.ndarray:
        """Each repository's events an observed day over the last 30, as a rough measure of work."""
        recent = self.time >= self.origin - RECENT_DAYS * DAY_SECONDS
        days = self.seen_lately(RECENT_DAYS)[:, ANY] / DAY_SECONDS
        return np.bincount(self.repo[recent], minlength=len(self)) / days.clip(1)

    def seen_lately(self, days: int) -> np.ndarray:
        """Return the seconds [repos, types + 1] observed in the `days` before the origin."""
        now = np.full(len(self), self.origin)
        return self.observed.between(np.arange(len(self)), now - days * DAY_SECONDS, now)

    def rows(self, repos: np.ndarray, since: int = 0) -> np.ndarray:
        """Return the row numbers of the events of some repositories, given in ascending order."""
        rows = np.arange(*self.repo.searchsorted([repos[0], repos[-1] + 1]))
        return rows[np.isin(self.repo[rows], repos) & (self.time[rows] >= since)]

    def known_types(self, repo: np.ndarray, time: np.ndarray) -> np.ndarray:
        """Tell which types [queries, types] were observed enough before `time` to be forecast.

        A type that was watched only before a repository's first event says nothing of its rate.
        """
        since, enough = time - MEMORY_DAYS * DAY_SECONDS, MIN_OBSERVED_DAYS * DAY_SECONDS
        seen = self.observed.between(repo, since, time)
        in_life = self.observed.between(repo, np.maximum(since, self.birth[repo]), time)
        known = (seen >= enough) & (in_life >= np.minimum(enough, in_life[:, [ANY]] / 2))
        return known[:, :N_TYPES]

    @cached_property
    def stale(self) -> np.ndarray:
        """Whether nothing at all was observed of each repository in the last two weeks."""
        return self.seen_lately(STALE_DAYS)[:, ANY] == 0

    @cached_property
    def forecast_types(self) -> np.ndarray:
        """Which types [repos, types] can be forecast. A stale repository has none."""
        known = self.known_types(np.arange(len(self)), np.full(len(self), self.origin))
        return known & ~self.stale[:, None]

    @cached_property
    def live(self) -> np.ndarray:
        """The numbers of the repositories that can be forecast."""
        return np.flatnonzero(self.forecast_types.any(axis=1))
