"""Decoded events as tables, in pieces of bounded size."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Any

import polars as pl

from storage.archive.builder import Builder
from storage.archive.facts import Facts, first_sightings
from storage.archive.filter import Filter
from storage.archive.periods import TIMELINE_END
from storage.archive.records import Event
from storage.archive.sieve import Sieve
from storage.archive.stream import MB, Records
from storage.days import GITHUB_FOUNDED
from storage.schema import EVENTS, TIME

PIECE_EVENTS = 100_000
PIECE_BYTES = 256 * MB

_COLUMNS = pl.Schema({**EVENTS, "created_at": pl.String(), "in_org": pl.Boolean()})
_OTHER_TIME_FORMATS = ("%Y-%m-%dT%H:%M:%S%.f%#z", "%Y/%m/%d %H:%M:%S %z")


@dataclass(frozen=True)
class Piece:
    """A bounded part of a file, as tables."""

    events: pl.DataFrame
    dropped: pl.DataFrame  # type and created_at of the usable events that a filter left out
    repo_facts: pl.DataFrame
    user_facts: pl.DataFrame
    skipped: int  # records that were read, but lack a repository or a possible time


def pieces(records: Records, only: Filter) -> Iterable[Piece]:
    """Return a file's pieces, which hold at least what the filter keeps."""
    sieve = Sieve(only)
    if only.keeps_all:
        return _pieces(records, sieve)
    found = list(_pieces(records, sieve))
    if late := sieve.late_ids:  # a rename within the file, which is rare
        return _pieces(records, Sieve(replace(only, ids=only.ids | late)))
    return found


def _pieces(records: Records, sieve: Sieve) -> Iterator[Piece]:
    table, facts, begun = Builder(_COLUMNS), Facts(), 0
    for events in map(sieve.sift, records):
        table.add_columns(_columns(events))
        facts.add(events)
        if table.height >= PIECE_EVENTS or records.bytes_read - begun >= PIECE_BYTES:
            yield _piece(table.build(), facts, sieve.take_dropped())
            table, facts, begun = Builder(_COLUMNS), Facts(), records.bytes_read
    yield _piece(table.build(), facts, sieve.take_dropped())


def _columns(events: list[Event]) -> dict[str, list[Any]]:
    names = [event.repo.name for event in events]
    if "/" in names:  # 2011: the repository was gone when the envelope was written
        names = [e.payload.repo if e.repo.name == "/" else e.repo.name for e in events]
    payloads = [event.payload for event in events]
    return {
        "event_id": [event.id for event in events],
        "type": [event.type for event in events],
        "created_at": [event.created_at for event in events],
        "repo_id": [event.repo.id for event in events],
        "repo": names,
        "actor_id": [event.actor.id for event in events],
        "actor": [event.actor.login or event.payload.actor for event in events],
        "action": [
            "merged"
            if p.pull_request and p.action == "closed" and p.pull_request.merged
            else p.action
            for p in payloads
        ],
        "ref_type": [payload.ref_type or payload.object for payload in payloads],
        "in_org": [event.org is not None for event in events],
    }


def _piece(table: pl.DataFrame, facts: Facts, sifted: pl.DataFrame) -> Piece:
    read = _with_times(table, "created_at")
    # The last Timeline files run into 2015, whose own files have the same events, with ids.
    repeated = (pl.col("event_id") < 0) & (pl.col("created_at") >= TIMELINE_END)
    usable = _is_possible("created_at") & (pl.col("type") != "")
    events = read.filter(_is_named(), usable, ~repeated)
    dropped = _with_times(sifted, "created_at").filter(usable)
    # There is a row for every repository of every hour, so it has a name only if it has no id.
    name = pl.when(pl.col("repo_id").is_null()).then("repo")
    owners = first_sightings(
        events.select("repo_id", name, "in_org", observed_at="created_at")
    ).select(
        pl.exclude("in_org"),
        owner_type=pl.when("in_org").then(pl.lit("Organization")).otherwise(pl.lit("User")),
    )
    described = _dated(facts.repos().filter(_is_named()))
    return Piece(
        events=events.drop("in_org"),
        dropped=dropped,
        repo_facts=pl.concat([owners, described], how="diagonal"),
        user_facts=_dated(facts.users()),
        skipped=read.height - events.height + sifted.height - dropped.height,
    )


def _dated(facts: pl.DataFrame) -> pl.DataFrame:
    return first_sightings(_with_times(facts, "observed_at").filter(_is_possible("observed_at")))


def _is_named() -> pl.Expr:
    name = pl.col("repo")
    inner_slash = ~name.str.starts_with("/") & ~name.str.ends_with("/")
    return name.str.contains("/", literal=True) & inner_slash


def _is_possible(time: str) -> pl.Expr:
    return pl.col(time).is_between(GITHUB_FOUNDED, datetime.now(UTC) + timedelta(days=1))


def _with_times(table: pl.DataFrame, column: str) -> pl.DataFrame:
    text = table[column]
    times = text.str.strptime(TIME, "%Y-%m-%dT%H:%M:%SZ", strict=False)
    for form in _OTHER_TIME_FORMATS:
        if times.has_nulls():
            times = times.fill_null(text.str.strptime(TIME, form, strict=False))
    return table.with_columns(times)
