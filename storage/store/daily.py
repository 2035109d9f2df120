"""Stars and forks by day, from events and from sources that give only counts."""

import polars as pl

from storage.store.coverage import cover
from storage.store.identity import Directory
from storage.store.intervals import DAY_MICROS
from storage.store.selection import known_repos, observed_events
from storage.store.snapshot import Snapshot

SIGNALS = {"WatchEvent": "stars", "ForkEvent": "forks"}


def daily_counts(snapshot: Snapshot, directory: Directory, before: int) -> pl.DataFrame:
    """Return repo, day, stars and forks, with a row for each observed day."""
    repos = known_repos(directory, before, "events", "daily")
    # A source's own count for a day stands above one made from events.
    days = pl.concat(
        [_counted(snapshot, directory, repos, before), _reported(snapshot, directory, before)]
    ).unique(["key", "type", "day"], keep="last", maintain_order=True)
    signals = {name: pl.col("count").filter(type=kind).first() for kind, name in SIGNALS.items()}
    wide = days.group_by("key", "day").agg(**signals)
    return wide.join(repos, on="key").select("repo", "day", *signals).sort("repo", "day")


def known_totals(snapshot: Snapshot, directory: Directory, before: int) -> pl.DataFrame:
    """Return repo, type (stars or forks), observed_at and total: the last total seen of each."""
    facts = snapshot.facts("repo_facts", before).filter("earlier")
    totals = directory.rows_of(facts, pl.col("observed_at")).unpivot(
        list(SIGNALS.values()),
        index=["key", "observed_at"],
        variable_name="type",
        value_name="total",
    )
    last = totals.drop_nulls().sort("observed_at", "total").unique(["key", "type"], keep="last")
    named = last.join(directory.repos("events", "daily"), on="key")
    return named.select("repo", "type", "observed_at", "total").sort("repo", "type")


def _counted(
    snapshot: Snapshot, directory: Directory, repos: pl.DataFrame, before: int
) -> pl.DataFrame:
    """Return the count of every wholly covered day from a repository's first event on."""
    coverage = cover(snapshot, directory, before)
    scopes, intervals = coverage.scopes(repos["key"])
    events = observed_events(snapshot, directory, coverage, before, list(SIGNALS))
    counts = events.group_by("key", "type", day=pl.col("created_at").dt.date()).len("count")
    firsts = directory.sightings.filter(seen_in="events").group_by("key").agg(pl.min("first"))
    start, end, first = (pl.col(name).to_physical() for name in ("start", "end", "first"))
    return (
        scopes.join(firsts, on="key")
        .join(intervals.filter(pl.col("type").is_in(list(SIGNALS))), on="scope")
        .select(
            "key",
            "type",
            day=pl.int_ranges(
                pl.max_horizontal((start + DAY_MICROS - 1) // DAY_MICROS, first // DAY_MICROS),
                end // DAY_MICROS,
            ),
        )
        .explode("day")
        .cast({"day": pl.Date})
        .join(counts, on=["key", "type", "day"], how="left")
        .with_columns(pl.col("count").fill_null(0).cast(pl.Int64))
    )


def _reported(snapshot: Snapshot, directory: Directory, before: int) -> pl.DataFrame:
    """Return reported counts in the order of their adds, since a later one is a correction."""
    rows = snapshot.daily(before).filter(pl.col("type").is_in(list(SIGNALS)))
    numbers = {entry.id: entry.number for entry in snapshot.entries}
    return (
        directory.rows_of(rows, pl.col("day").cast(pl.Datetime("us")))
        .sort(pl.col("batch").replace_strict(numbers, return_dtype=pl.Int64), "count")
        .select("key", "type", "day", "count")
    )
