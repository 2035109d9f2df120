"""When each repository was observed, and which kind of source is read for it then."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from storage.schema import TIME
from storage.store.identity import NAME, Directory, owner_of
from storage.store.intervals import EARLIEST, LATEST, Intervals, clip, subtract, union
from storage.store.layers import Layer, layers
from storage.store.snapshot import Snapshot
from storage.store.sources import SUBJECT

# The API lists a repository's whole history, the archive misses some of it, commits only stand in
# for pushes, and a table's completeness is unknown.
_PRECEDENCE = ("api", "archive", "git", "table")
# A repository that the archive never shows may be in it under a name that nothing links to its own.
_PRECEDENCE_IF_UNSEEN = ("api", "git", "table", "archive")

_IN_ARCHIVE = (pl.col("kind") == "archive") & (pl.col("seen_in") == "events")

_READS = {
    "plan": pl.Int64,
    "type": pl.String,
    "start": pl.Int64,
    "end": pl.Int64,
    "read": pl.String,
    "healthy": pl.Boolean,
}


@dataclass(frozen=True)
class Coverage:
    """Repositories that the same layers cover share a plan.

    plans  key, plan, data_ends_at (where a table ends abruptly, and nothing else goes on)
    reads  plan, type, start, end, read (a kind), healthy (or else only declared); disjoint
    """

    plans: pl.DataFrame
    reads: pl.DataFrame

    def observed(self, events: pl.DataFrame) -> pl.DataFrame:
        """Return the keyed events that lie in healthy coverage and are of the kind read there."""
        return self._keep(events, (pl.col("read") == pl.col("kind")) & pl.col("healthy"))

    def unshadowed(self, events: pl.DataFrame) -> pl.DataFrame:
        """Return all the keyed events but those for which another kind is read."""
        return self._keep(events, pl.col("read").is_null() | (pl.col("read") == pl.col("kind")))

    def _keep(self, events: pl.DataFrame, test: pl.Expr) -> pl.DataFrame:
        return (
            events.join(self.plans.select("key", "plan"), on="key", how="left")
            .with_columns(start=pl.col("created_at").to_physical())
            .sort("start")
            .join_asof(self.reads, on="start", by=["plan", "type"], check_sortedness=False)
            .with_columns(read=pl.when(pl.col("start") < pl.col("end")).then("read"))
            .filter(test)
            .select(events.columns)
        )

    def scopes(self, keys: pl.Series) -> tuple[pl.DataFrame, pl.DataFrame]:
        """Return (key, scope, data_ends_at) and (scope, type, start, end).

        Scopes are numbered by their content and the order of the keys.
        """
        healthy: dict[int, dict[str, Intervals]] = {}
        for plan, name, start, end, *_ in self.reads.filter("healthy").iter_rows():
            healthy.setdefault(plan, {}).setdefault(name, []).append((start, end))
        planned = keys.to_frame("key").join(self.plans, on="key", how="left").sort("key")
        numbers: dict[tuple, int] = {}
        scope_of = {}
        for plan in planned["plan"].unique(maintain_order=True):
            by_type = sorted(healthy.get(plan, {}).items())
            content = tuple((name, *pair) for name, pairs in by_type for pair in union(pairs))
            scope_of[plan] = numbers.setdefault(content, len(numbers))
        table = pl.DataFrame(
            [(scope, *row) for content, scope in numbers.items() for row in content],
            {"scope": pl.Int64, "type": pl.String, "start": pl.Int64, "end": pl.Int64},
            orient="row",
        )
        scope = pl.col("plan").replace_strict(scope_of, return_dtype=pl.Int64)
        scopes = planned.select("key", scope.alias("scope"), "data_ends_at")
        return scopes, table.cast({"start": TIME, "end": TIME})


def cover(snapshot: Snapshot, directory: Directory, before: int) -> Coverage:
    """Work out what was observed of the directory's repositories before a moment."""
    every = layers(snapshot, before)
    members = _members(every, directory, before)
    signatures = (
        members.unique()
        .group_by("key")
        .agg(text=pl.format("{} {} {}", "layer", "start", "end").sort().str.join(","))
        .join(
            directory.sightings.group_by("key").agg(seen=_IN_ARCHIVE.any()), on="key", how="right"
        )
        .with_columns(pl.col("text").fill_null(""))
    )
    plans = signatures.select("text", "seen").unique().with_columns(plan=pl.int_range(pl.len()))
    reads, ends = [], []
    for text, seen, plan in plans.iter_rows():
        covering = [
            (every[int(layer)], int(start), int(end))
            for layer, start, end in (item.split() for item in text.split(",") if item)
        ]
        own = list(_reads(covering, _PRECEDENCE if seen else _PRECEDENCE_IF_UNSEEN))
        reads += [(plan, *read) for read in own]
        last = max((end for _, _, end, _, healthy in own if healthy), default=EARLIEST)
        abrupt = (layer.ends_abruptly_at for layer, _, _ in covering)
        ends.append(max((end for end in abrupt if end and end >= last), default=None))
    plans = plans.with_columns(data_ends_at=pl.Series(ends, dtype=pl.Int64).cast(TIME))
    return Coverage(
        signatures.join(plans, on=["text", "seen"]).select("key", "plan", "data_ends_at"),
        pl.DataFrame(reads, _READS, orient="row").sort("start"),
    )


def _reads(
    covering: list[tuple[Layer, int, int]], kinds: tuple[str, ...]
) -> Iterator[tuple[str, int, int, str, bool]]:
    for name in {name for layer, _, _ in covering for name in layer.declared}:
        taken: Intervals = []
        for healthy in (True, False):
            for kind in kinds:
                offered = union(
                    pair
                    for layer, start, end in covering
                    if layer.kind == kind
                    for pair in clip(
                        (layer.healthy if healthy else layer.declared).get(name, []), start, end
                    )
                )
                yield from ((name, *pair, kind, healthy) for pair in subtract(offered, taken))
                taken = union(taken + offered)


def _members(every: list[Layer], directory: Directory, before: int) -> pl.DataFrame:
    """Return key, layer, start, end: the layers that cover each repository, and their limits."""
    none = pl.DataFrame(schema={**dict(SUBJECT), "key": pl.String})
    numbers = np.repeat(np.arange(len(every)), [layer.subjects.height for layer in every])
    kinds = pl.Series([layer.kind for layer in every], dtype=pl.String)
    subjects = (
        pl.concat([none, *(layer.subjects for layer in every)], rechunk=True)
        .drop("key")
        .with_columns(layer=numbers, kind=kinds.gather(numbers))
        .with_columns(name=NAME, owner=pl.col("owner").str.to_lowercase())
    )
    no_id, no_name, no_owner = (pl.col(c).is_null() for c in ("repo_id", "name", "owner"))
    # Only an event shows that a table holds a repository, and a later one must not show it.
    subjects = subjects.filter(
        (pl.col("kind") != "table") | (no_id & no_name) | (pl.col("since") < before)
    )
    names = _tenures(directory)
    keys = names.select("key").unique()
    always = {"start": pl.lit(EARLIEST, pl.Int64), "end": pl.lit(LATEST, pl.Int64)}
    # A filter on the archive lets a repository through only while it bears the name.
    while_named = {
        edge: pl.when(kind="archive").then(edge).otherwise(limit) for edge, limit in always.items()
    }
    by_id = subjects.with_columns(key=pl.col("repo_id").cast(pl.String)).join(keys, on="key")
    everything = subjects.filter(no_id, no_name, no_owner).join(keys, how="cross")
    by_name = subjects.filter(no_id).join(names, on="name")
    by_owner = subjects.filter(no_id, no_name).join(names, on="owner")
    return pl.concat(
        [
            rows.with_columns(**always).select("key", "layer", *always)
            for rows in (by_id, everything)
        ]
        + [rows.select("key", "layer", **while_named) for rows in (by_name, by_owner)]
    )


def _tenures(directory: Directory) -> pl.DataFrame:
    """Return key, name, owner, start, end: when the archive shows each name of a repository."""
    first, last = pl.col("first"), pl.col("last")
    return (
        directory.sightings.group_by("key", "name")
        .agg(
            first.filter(_IN_ARCHIVE).min().to_physical(),
            last.filter(_IN_ARCHIVE).max().to_physical(),
        )
        .sort("first", "name", nulls_last=True)
        .select(
            "key",
            "name",
            owner=owner_of(pl.col("name")),
            start=pl.when(first > first.min().over("key")).then(first).otherwise(EARLIEST),
            end=pl.when(last < last.max().over("key"))
            .then(pl.max_horizontal(last + 1, first.shift(-1).over("key")))
            .otherwise(LATEST),
        )
    )
