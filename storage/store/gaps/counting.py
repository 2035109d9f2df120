"""Counts the stored rows of tables by repository, type and day."""

from collections import defaultdict
from dataclasses import replace

import polars as pl

from storage.store.catalog import Entry
from storage.store.gaps.rows import OTHERS, OUTSIDE_TYPES
from storage.store.identity import OWN_KEY
from storage.store.intervals import DAY_MICROS
from storage.store.snapshot import Snapshot

MOST_REPOS_JUDGED = 20_000  # of each file, the busiest. The others are pooled under OTHERS.
# The events that go on when the maintainers stop.
_FROM_USERS = pl.col("type").is_in(OUTSIDE_TYPES) | (
    pl.col("type").is_in(["IssuesEvent", "PullRequestEvent"])
    & (pl.col("action").fill_null("opened") == "opened")
)


def count_rows(snapshot: Snapshot, tables: list[Entry], before: int) -> dict[str, pl.DataFrame]:
    """Return key, repo, type, day, count and from_users for each source, from rows before a time.

    A file that was ingested again may repeat its rows, so the fullest count of each day is taken.
    """
    if not tables:
        return {}
    first, last = min(e.first or 0 for e in tables), max(e.last or 0 for e in tables)
    parts = [part for part in snapshot.parts if part.first <= last and part.last >= first]
    rows = replace(snapshot, parts=parts).events(before).filter(kind="table")
    sets = {span.subjects for entry in tables for span in snapshot.spans[entry.number]}
    if sum(snapshot.subjects[digest].count("\n") + 1 for digest in sets) > MOST_REPOS_JUDGED:
        rows = _pooling_the_quietest(rows)
    sources = {entry.id: entry.source for entry in tables}
    counts = (
        rows.with_columns(
            day=pl.col("created_at").to_physical() // DAY_MICROS, from_users=_FROM_USERS
        )
        .group_by("batch", "repo_id", "repo", "type", "day")
        .agg(pl.sum("from_users").cast(pl.Int64), count=pl.len().cast(pl.Int64))
        .with_columns(key=OWN_KEY)
        .collect(engine="streaming")
    )
    by_source = defaultdict(list)
    for (batch,), part in counts.partition_by("batch", as_dict=True, include_key=False).items():
        by_source[sources[batch]].append(part)
    return {source: _fullest(some) for source, some in by_source.items()}


def _pooling_the_quietest(rows: pl.LazyFrame) -> pl.LazyFrame:
    """Rename all but each file's busiest repositories to OTHERS, which bounds time and memory."""
    rows = rows.with_columns(key=OWN_KEY)
    sizes = rows.group_by("batch", "key").len().sort("len", "key", descending=True)
    busiest = sizes.group_by("batch").head(MOST_REPOS_JUDGED).collect(engine="streaming")
    is_busy = pl.col("len").is_not_null()
    return rows.join(busiest.lazy(), on=["batch", "key"], how="left").with_columns(
        repo_id=pl.when(is_busy).then("repo_id"),
        repo=pl.when(is_busy).then("repo").otherwise(pl.lit(OTHERS)),
    )


def _fullest(batches: list[pl.DataFrame]) -> pl.DataFrame:
    if len(batches) == 1:
        return batches[0]
    ordered = pl.concat(batches).sort("count", "from_users")
    return ordered.unique(["repo_id", "repo", "type", "day"], keep="last")
