"""Each repository's days of development and of use, and when development could have been seen."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from models.history.history import History, is_bot
from models.history.marks import Marks
from models.history.vocabulary import DAY_SECONDS, TYPES

PUSH, PULL = TYPES.index("PushEvent"), TYPES.index("PullRequestEvent")
STAR, ISSUE = TYPES.index("WatchEvent"), TYPES.index("IssuesEvent")
FORK = TYPES.index("ForkEvent")
NO_CHANNEL = -1
REVIEW_DAYS = 30  # how long before a bot's merge the pull request may have been opened

_REFS = [TYPES.index("CreateEvent"), TYPES.index("DeleteEvent")]
_OPENS = (pl.col("type") == PULL) & pl.col("action").eq_missing("opened")
_MERGES = (pl.col("type") == PULL) & pl.col("action").eq_missing("merged")
_DEVELOPS = _MERGES | (pl.col("type") == PUSH)


def _by_bot(bots: Collection[str]) -> pl.Expr:
    actor = pl.col("actor")
    return (is_bot(actor) | actor.is_in(list(bots))).fill_null(False)


def by_people(events: pl.DataFrame, bots: Collection[str]) -> pl.DataFrame:
    """Drop the events of bots. An unknown actor is kept: many sources do not say who merged."""
    return events.filter(~_by_bot(bots))


def _development_events(events: pl.DataFrame, bots: Collection[str]) -> pl.DataFrame:
    """Return the pushes and merges of people, and bots' merges of people's pull requests.

    Events do not say which pull request was merged, so it is taken to be the latest one opened.
    """
    bot = _by_bot(bots)
    opened_by_person = pl.when(_OPENS).then(pl.when(bot).then(0).otherwise("time"))
    waited = pl.col("time") - opened_by_person.forward_fill().over("repo")
    lands_a_person = _MERGES & (waited <= REVIEW_DAYS * DAY_SECONDS)
    return (
        events.filter(_DEVELOPS | _OPENS)
        .filter(_DEVELOPS & (~bot | lands_a_person))
        .select("repo", "time", person=pl.when(~bot).then("actor"))
    )


@dataclass(frozen=True)
class DevelopmentLog:
    """A history, sorted into development (a person's push or merged change) and use (all else)."""

    history: History
    work: pl.DataFrame  # repo, time, person: each event of development; the person may be unknown
    development: Marks  # one for each day that had any
    merges: Marks  # by anyone
    use: Marks  # without branches and tags, which are the team's or an unnamed bot's
    talk: Marks  # all that people do but develop, star and fork
    proposals: Marks  # pull requests opened
    issues: Marks
    stars: Marks

    @classmethod
    def of(cls, history: History, bots: Collection[str] = ()) -> "DevelopmentLog":
        """Sort a history's events. `bots` names the bots that their spelling does not give away."""
        work = _development_events(history.events, bots)
        use = by_people(history.events, bots).drop("actor").filter(~_DEVELOPS)
        return cls(
            history,
            work,
            development=Marks.of(work).daily,
            merges=Marks.of(history.events.filter(_MERGES)),
            use=Marks.of(use.filter(~pl.col("type").is_in(_REFS))),
            talk=Marks.of(use.filter(~pl.col("type").is_in([STAR, FORK]))),
            proposals=Marks.of(use.filter(_OPENS)),
            issues=Marks.of(use.filter(type=ISSUE)),
            stars=Marks.of(use.filter(type=STAR)),
        )

    def channel(self, repo: np.ndarray, time: np.ndarray) -> np.ndarray:
        """Return the type that shows development before `time`: PUSH, else PULL, else NO_CHANNEL.

        Pull requests show it only once the repository has had a merge. Until then its people may
        simply push, or its source may not mark merges.
        """
        known = self.history.known_types(repo, time)
        has_merged = self.merges.last(repo, time) >= 0
        return np.select([known[:, PUSH], known[:, PULL] & has_merged], [PUSH, PULL], NO_CHANNEL)

    def days_seen(
        self, repo: np.ndarray, kind: np.ndarray | int, start: np.ndarray, end: np.ndarray
    ) -> np.ndarray:
        """Return the days of a repository's life, in an interval, on which a type was observed."""
        born = self.history.birth[repo] // DAY_SECONDS * DAY_SECONDS
        seen = self.history.observed.between(repo, np.maximum(start, born), end)
        return seen[np.arange(len(repo)), kind] * (kind != NO_CHANNEL) / DAY_SECONDS

    @cached_property
    def birth_seen(self) -> np.ndarray:
        """[repos]: whether it was watched before its first event, so that its age is known."""
        born, repo = self.history.birth, np.arange(len(self.history))
        watched = self.history.observed.between(repo, born - 90 * DAY_SECONDS, born)
        return watched.max(axis=1) >= 30 * DAY_SECONDS

    @cached_property
    def pauses(self) -> dict[int, pl.DataFrame]:
        """By channel, for each day of development: repo, and the observed days since the last."""
        repo, time = self.development.repo, self.development.time
        previous = np.where(np.diff(repo, prepend=-1) == 0, np.roll(time, 1), time)
        return {
            kind: pl.DataFrame({"repo": repo, "pause": self.days_seen(repo, kind, previous, time)})
            for kind in (PUSH, PULL)
        }
