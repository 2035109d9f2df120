"""Small histories for the models' tests, made without a store."""

from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl

from models.history.history import History
from models.history.vocabulary import DAY_SECONDS, TYPES
from storage.schema import TIME

START = datetime(2023, 1, 2, tzinfo=UTC)  # a Monday
T0 = int(START.timestamp())


def day(number):
    return START + timedelta(number)


def events_of(rows):
    """From (repo, type, day number, actor)."""
    return pl.DataFrame(
        [(repo, f"{kind}Event", day(at), actor, None) for repo, kind, at, actor in rows],
        {"key": str, "type": str, "created_at": TIME, "actor": str, "action": str},
        orient="row",
    )


def poisson_events(rates, days, seed=0, types=("Push", "Watch")):
    """`rates` are events a day, for the repositories o/r000, o/r001 and so on."""
    rng = np.random.default_rng(seed)
    repo = np.arange(len(rates)).repeat(rng.poisson(np.array(rates) * days))
    return pl.DataFrame(
        {
            "key": [f"o/r{number:03}" for number in repo],
            "type": [f"{kind}Event" for kind in rng.choice(types, len(repo))],
            "created_at": pl.from_epoch(
                pl.Series(T0 + rng.integers(days * DAY_SECONDS, size=len(repo)))
            ).cast(TIME),
            "actor": [f"u{number}" for number in rng.integers(60, size=len(repo))],
        }
    ).with_columns(action=pl.lit(None, pl.String))


def history_of(events, origin, covered=None, facts=None):
    """`covered` maps a type to its (first day, end day) pairs; by default all is, from long ago."""
    covered = covered or {name.removesuffix("Event"): [(-2000, origin)] for name in TYPES}
    coverage = pl.DataFrame(
        [
            (0, f"{kind}Event", day(first), day(min(end, origin)))
            for kind, spans in covered.items()
            for first, end in spans
            if first < origin
        ],
        {"scope": pl.Int64, "type": str, "start": TIME, "end": TIME},
        orient="row",
    )
    inside = events.join(coverage, on="type").filter(
        pl.col("created_at").is_between("start", "end", closed="left")
    )
    blank = dict.fromkeys(["description", "language", "owner_type", "creator"], pl.lit(None, str))
    repos = events.select("key").unique()
    repos = repos.with_columns(
        repo="key", owner=pl.col("key").str.split("/").list[0], scope=0, **blank
    )
    if facts is not None:
        repos = repos.update(facts, on="key")
    return History.of(repos, inside.select(events.columns), coverage, day(origin))
