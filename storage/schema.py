"""The tables that sources hand to the store, and those that the store hands to the pipeline.

Times are UTC. Intervals include their start and exclude their end. Types are spelled as in the
archive (`PushEvent`), and repository names as `owner/name`.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

import polars as pl

TIME: Any = pl.Datetime("us", "UTC")  # Any, or mypy cannot join it with the type classes

Kind = Literal["archive", "api", "git", "table"]

# The types that the paper models. Coverage of every type names at least these.
PAPER_TYPES = (
    "CommitCommentEvent",
    "CreateEvent",
    "DeleteEvent",
    "ForkEvent",
    "IssueCommentEvent",
    "IssuesEvent",
    "PullRequestEvent",
    "PullRequestReviewCommentEvent",
    "PushEvent",
    "WatchEvent",
)

EVENTS = pl.Schema(
    {
        "event_id": pl.Int64,
        "type": pl.String,
        "created_at": TIME,
        "repo_id": pl.Int64,
        "repo": pl.String,  # the name at the time
        "actor_id": pl.Int64,
        "actor": pl.String,
        "action": pl.String,  # a merged pull request is `merged`, whatever the source
        "ref_type": pl.String,
    }
)

# What a source observed. A row with no repo_id, repo or owner covers every repository, and one
# with no type covers every type.
COVERAGE = pl.Schema(
    {
        "repo_id": pl.Int64,
        "repo": pl.String,
        "owner": pl.String,
        "type": pl.String,
        "start": TIME,
        "end": TIME,
    }
)

# Events by hour and type, counted before any filter.
VOLUME = pl.Schema({"hour": TIME, "type": pl.String, "count": pl.Int64})

# Counts without times or actors, as in the API's star history. A row is an observed day.
DAILY = pl.Schema(
    {"repo_id": pl.Int64, "repo": pl.String, "type": pl.String, "day": pl.Date, "count": pl.Int64}
)

# A fact is dated by `observed_at`. Where `timeless` is set (imported or fetched facts), everything
# but the counts and the state also holds before that date.
REPO_FACTS = pl.Schema(
    {
        "repo_id": pl.Int64,
        "repo": pl.String,
        "observed_at": TIME,
        "timeless": pl.Boolean,
        "description": pl.String,
        "language": pl.String,
        "owner_type": pl.String,  # User or Organization
        "creator": pl.String,
        "state": pl.String,  # active, archived, moved or gone
        "stars": pl.Int64,
        "forks": pl.Int64,
    }
)

USER_FACTS = pl.Schema(
    {
        "actor_id": pl.Int64,
        "actor": pl.String,
        "observed_at": TIME,
        "timeless": pl.Boolean,
        "user_type": pl.String,  # User, Organization or Bot
        "country": pl.String,
        "followers": pl.Int64,
        "following": pl.Int64,
        "repos": pl.Int64,
        "stars": pl.Int64,
        "forks": pl.Int64,
        "impact": pl.Int64,
    }
)


@dataclass
class Batch:
    """What one source contributes, committed whole or not at all.

    `events` comes in pieces, so that a large source never has to fit in memory.
    """

    source: str
    kind: Kind
    events: Iterable[pl.DataFrame] = ()
    coverage: pl.DataFrame = field(default_factory=COVERAGE.to_frame)
    volume: pl.DataFrame = field(default_factory=VOLUME.to_frame)
    daily: pl.DataFrame = field(default_factory=DAILY.to_frame)
    repo_facts: pl.DataFrame = field(default_factory=REPO_FACTS.to_frame)
    user_facts: pl.DataFrame = field(default_factory=USER_FACTS.to_frame)
    skipped: int = 0
    archive_export: bool = False  # a table taken from GH Archive, which shares its collapses
    shard_of: str | None = None  # tables with one label are parts of one table
    notes: dict[str, str] = field(default_factory=dict)  # kept with the source: ETags, cursors


@dataclass(frozen=True)
class Selection:
    """All that was known of a cohort before a moment, in an order that depends on content alone.

    repos     key, repo, owner, scope, data_ends_at, description, language, owner_type, creator,
              state; by key. `data_ends_at` is null unless a table's rows for it end abruptly.
              `key` is a string that survives renames; `repo` is the last name before the moment,
              followed by `#key` where another repository has since taken that name.
    events    key, type, action, actor, created_at; by all of these, key and time first.
              Only those inside the coverage. A renamed actor keeps the first login seen.
    coverage  scope, type, start, end: the merged intervals in which each type was observed, with
              gaps and collapses taken out. Repositories observed alike share an integer scope.
    users     actor and the fields of USER_FACTS after `timeless`, for actors that have any.
    """

    repos: pl.DataFrame
    events: pl.DataFrame
    coverage: pl.DataFrame
    users: pl.DataFrame
