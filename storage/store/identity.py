"""Which rows belong to which repository.

A repository's key is its id, or its lower-case name where no source gives one. A row without an id
belongs to the id that bore its name at the time.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from storage.schema import TIME
from storage.store.parts import NAME, OWN_KEY
from storage.store.snapshot import Snapshot

_NO_ID = pl.col("repo_id").is_null()


def owner_of(name: pl.Expr) -> pl.Expr:
    """Return the owner in an owner/name."""
    return name.str.split_exact("/", 1).struct.field("field_0")


@dataclass(frozen=True)
class Wanted:
    """Repositories asked for by id, by any of their names or by owner; names in lower case."""

    ids: frozenset[int] = frozenset()
    names: frozenset[str] = frozenset()
    owners: frozenset[str] = frozenset()

    @classmethod
    def of_keys(cls, keys: Iterable[str]) -> "Wanted":
        """Return the request for the repositories that have these keys."""
        every = set(keys)
        ids = {key for key in every if key.lstrip("-").isdecimal()}
        return cls(frozenset(map(int, ids)), frozenset(every - ids))

    def matches(self) -> pl.Expr:
        """Return the test of whether a row is about a wanted repository."""
        tests = [
            column.is_in(list(values))
            for column, values in (
                (pl.col("repo_id"), self.ids),
                (NAME, self.names),
                (owner_of(NAME), self.owners),
            )
            if values
        ]
        return pl.any_horizontal(tests) if tests else pl.lit(False)


@dataclass(frozen=True)
class Directory:
    """What was known of some repositories' names before a moment.

    sightings  key, repo_id, repo, name, kind, seen_in (a table), first, last, rows
    links      name, linked_id, since: when each id was first seen under each name
    """

    sightings: pl.DataFrame
    links: pl.DataFrame

    def with_keys(self, rows: pl.DataFrame, time: pl.Expr) -> pl.DataFrame:
        """Return the rows, in any order, with the `key` of the repository that each is about."""
        if self.links.is_empty() or not rows["repo_id"].has_nulls():
            return rows.with_columns(key=OWN_KEY)
        # The first bearer of a name also gets the rows from before it was seen with an id.
        bearers = self.links.sort("since", "linked_id").with_columns(
            since=pl.when(pl.col("name").is_first_distinct())
            .then(pl.lit(-(2**63), pl.Int64))
            .otherwise(pl.col("since").to_physical())
        )
        linked = (
            rows.filter(_NO_ID)
            .with_columns(name=NAME, since=time.to_physical().fill_null(2**63 - 1))
            .sort("since")
            .join_asof(bearers, on="since", by="name", check_sortedness=False)
            .with_columns(key=pl.coalesce(pl.col("linked_id").cast(pl.String), "name"))
            .select(*rows.columns, "key")
        )
        return pl.concat([rows.filter(~_NO_ID).with_columns(key=OWN_KEY), linked])

    def rows_of(self, rows: pl.LazyFrame, time: pl.Expr) -> pl.DataFrame:
        """Return those of the rows that are about these repositories, with their keys."""
        seen = self.sightings
        likely = pl.col("repo_id").is_in(seen["repo_id"].drop_nulls().unique().implode()) | (
            _NO_ID & NAME.is_in(seen["name"].unique().implode())
        )
        keyed = self.with_keys(rows.filter(likely).collect(), time)
        if not keyed["repo_id"].has_nulls():
            return keyed
        return keyed.filter(pl.col("key").is_in(seen["key"].unique().implode()))

    def repos(self, *seen_in: str) -> pl.DataFrame:
        """Return key and repo (the last name) of those with a row in one of these tables."""
        named = (
            self.sightings.filter(pl.col("seen_in").is_in(seen_in))
            .sort("last", "repo")
            .unique("key", keep="last")
            .sort("last", "key")
        )
        former = pl.format("{}#{}", "repo", "key")
        repo = pl.when(pl.col("name").is_last_distinct()).then("repo").otherwise(former)
        return named.select("key", repo=repo).sort("key")


def find(snapshot: Snapshot, wanted: Wanted | None, before: int) -> Directory:
    """Return the wanted repositories under all their names. None stands for all in the store."""
    if wanted is None:
        seen = _sight(snapshot, pl.lit(True), before)
        return _directory(seen, seen)
    seen = _sight(snapshot, wanted.matches(), before)
    ids = frozenset(seen["repo_id"].drop_nulls())
    if ids - wanted.ids:
        renamed = _sight(snapshot, Wanted(ids=ids).matches(), before)
        seen = pl.concat([seen.filter(_NO_ID), renamed])
    unasked = frozenset(
        seen.filter(~Wanted(names=wanted.names, owners=wanted.owners).matches())["name"]
    )
    if not unasked:
        return _directory(seen, seen)
    # Other names may have rows without ids, and other bearers to whom some of those rows belong.
    namesakes = pl.concat(
        [seen, _sight(snapshot, Wanted(names=unasked).matches(), before)]
    ).unique()
    theirs = _directory(namesakes.filter(_NO_ID | pl.col("repo_id").is_in(list(ids))), namesakes)
    keys = _directory(seen, namesakes).sightings["key"].unique()
    return Directory(theirs.sightings.filter(pl.col("key").is_in(keys.implode())), theirs.links)


def _directory(seen: pl.DataFrame, namesakes: pl.DataFrame) -> Directory:
    links = (
        namesakes.filter(~_NO_ID)
        .group_by("name", linked_id="repo_id")
        .agg(since=pl.col("first").min())
        .drop_nulls()
    )
    lookup = Directory(seen, links)
    # Rows without ids may span several bearers of a name, so both their ends are placed.
    ends = [
        lookup.with_keys(seen, pl.col("last")),
        lookup.with_keys(
            seen.filter(_NO_ID).with_columns(last="first", rows=pl.lit(0, pl.Int64)),
            pl.col("first"),
        ),
    ]
    return Directory(pl.concat(ends), links)


def _sight(snapshot: Snapshot, matches: pl.Expr, before: int) -> pl.DataFrame:
    facts = snapshot.facts("repo_facts", before).filter(~_NO_ID, pl.col("repo").is_not_null())
    tables = (
        ("events", snapshot.events(before), pl.col("created_at")),
        ("daily", snapshot.daily(before), pl.col("day").cast(TIME)),
        ("repo_facts", facts, pl.col("observed_at")),
    )
    return pl.concat(
        rows.filter(matches)
        .group_by("repo_id", "repo", "kind")
        .agg(first=time.min(), last=time.max(), rows=pl.len().cast(pl.Int64))
        .with_columns(name=NAME, seen_in=pl.lit(table))
        .collect()
        for table, rows, time in tables
    )
