"""What each source says it observed.

Thousands of hours may share one filter of a thousand repositories, so coverage is kept as spans of
time that each point at a set of subjects: repositories, owners, or everything.
"""

import hashlib
import sqlite3
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from storage.schema import COVERAGE, Kind
from storage.store import catalog

# `since` is set for tables: the time of the subject's first event in it.
SUBJECT = pl.Struct({"repo_id": pl.Int64, "repo": pl.String, "owner": pl.String, "since": pl.Int64})


class Span(NamedTuple):
    """A stretch of time in which a set of subjects was observed, for one type or for all."""

    subjects: str  # the digest of a set
    type: str | None
    start: int
    end: int


@dataclass
class Source:
    """An hour, a table or a fetched repository: all the batches that were added under one name."""

    name: str
    kind: Kind
    subjects: Mapping[str, str] = field(repr=False)
    notes: dict[str, str] = field(default_factory=dict)
    events: int = 0
    skipped: int = 0
    spans: list[Span] = field(default_factory=list)
    lost: bool = False  # some of its rows were in a damaged file, so it has to be read afresh

    @property
    def label(self) -> str:
        """The name by which a user knows it: a fetched repository's, or else its own."""
        if self.kind == "api" and (repos := self.coverage["repo"].drop_nulls().to_list()):
            return f"{repos[-1]} (fetched)"
        return "fetched profiles" if "logins" in self.notes else self.name

    @property
    def coverage(self) -> pl.DataFrame:
        """Its coverage as it was declared, before any gap is taken out."""
        spans = pl.DataFrame(
            self.spans,
            {"subjects": pl.String, "type": pl.String, "start": pl.Int64, "end": pl.Int64},
            orient="row",
        )
        used = {span.subjects: self.subjects[span.subjects] for span in self.spans}
        rows = spans.join(unpack(used), on="subjects").select(COVERAGE.names()).cast(COVERAGE)
        return rows.unique().sort(pl.all())


def pack(coverage: pl.DataFrame) -> tuple[list[Span], dict[str, str]]:
    """Return coverage rows with a `since` column as spans, and each set of subjects as text."""
    line = pl.struct(name for name, _ in SUBJECT).struct.json_encode()
    timed = coverage.with_columns(pl.col("start", "end").to_physical())
    spans, subjects = [], {}
    for when, members in timed.partition_by("type", "start", "end", as_dict=True).items():
        text = members.select(line.unique().sort().str.join("\n")).item()
        digest = hashlib.blake2b(text.encode(), digest_size=12).hexdigest()
        subjects[digest] = text
        spans.append(Span(digest, *when))
    return spans, subjects


def unpack(subjects: Mapping[str, str]) -> pl.DataFrame:
    """Return a row for each member of each set: `subjects` and the fields of SUBJECT."""
    sets = pl.DataFrame(
        list(subjects.items()), {"subjects": pl.String, "line": pl.String}, orient="row"
    )
    lines = sets.with_columns(pl.col("line").str.split("\n")).explode("line")
    return lines.with_columns(pl.col("line").str.json_decode(SUBJECT)).unnest("line")


def read_spans(
    db: sqlite3.Connection, where: str = "1", *values: object
) -> tuple[dict[int, list[Span]], dict[str, str]]:
    """Return the spans of the batches that `where` picks, by number, and the sets they point at."""
    picked = f"FROM spans WHERE batch IN (SELECT number FROM batches WHERE {where})"
    spans = defaultdict(list)
    for batch, *span in db.execute(f"SELECT * {picked}", values):
        spans[batch].append(Span(*span))
    sets = db.execute(f"SELECT * FROM subjects WHERE digest IN (SELECT subjects {picked})", values)
    return spans, dict(sets)


def read_sources(db: sqlite3.Connection, prefix: str) -> dict[str, Source]:
    """Return the sources whose names begin with `prefix`, by name."""
    picked = ("NOT replaced AND source BETWEEN ? AND ?", prefix, prefix + "\U0010ffff")
    spans, subjects = read_spans(db, *picked)
    sources: dict[str, Source] = {}
    for entry in catalog.entries(db, *picked):
        source = sources.setdefault(entry.source, Source(entry.source, entry.kind, subjects))
        source.notes = {key: text for key, text in (source.notes | entry.notes).items() if text}
        source.events += entry.events
        source.skipped, source.lost = entry.skipped, "lost" in entry.notes
        source.spans += spans[entry.number]
    return sources
