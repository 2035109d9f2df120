"""Which sources a damaged file held, and how adding them again mends the store.

A damaged file stays in the catalog, so that it counts again if it is put back, until each of its
sources has been added again or given up. Such an add names the file in its `mends` note.
"""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from storage.errors import InputError
from storage.names import some_names
from storage.store import catalog, parts
from storage.store.bots import with_bots_named
from storage.store.catalog import Entry
from storage.store.duplicates import count_distinct
from storage.store.inspection import SET_ASIDE, set_aside
from storage.store.intervals import subtract, union
from storage.store.parts import Part
from storage.store.sources import Span, read_sources

_CONTENTS = {
    "events": "events",
    "daily": "daily counts",
    "repo_facts": "facts about repositories",
    "user_facts": "facts about users",
}


def lacking_sources(root: Path, damaged: list[Part]) -> dict[Part, list[str]]:
    """Map each damaged file to the sources that still lack its rows, if there are any."""
    if not damaged:
        return {}
    with catalog.reading(root) as db:
        entries, intact = catalog.entries(db, "NOT replaced"), catalog.intact_parts(db, damaged)
    suspects = {}
    for part in damaged:
        mended = {e.source for e in entries if part.path in e.mends}
        suspects[part] = _possible_sources(root, part, entries, intact) - mended
    with_events = {name for part in damaged if part.table == "events" for name in suspects[part]}
    short = set(lost_events(root, [e for e in entries if e.source in with_events], intact))
    lacking = {
        part: sorted(names & short if part.table == "events" else names)
        for part, names in suspects.items()
    }
    return {part: names for part, names in lacking.items() if names}


def _possible_sources(root: Path, part: Part, entries: list[Entry], intact: list[Part]) -> set[str]:
    if part.table == "events":
        return {entry.source for entry in entries if entry.overlaps(part.first, part.last)}
    # A batch's other rows are in one file, so a batch that is found elsewhere lost none.
    elsewhere = set(
        parts.scan(root, part.table, intact).select("batch").unique().collect()["batch"]
    )
    return {
        entry.source
        for entry in entries
        if entry.id not in elsewhere and _may_fill(entry, part.table)
    }


def _may_fill(entry: Entry, table: str) -> bool:
    """Say whether an entry can have rows in a table other than the events'."""
    if entry.kind == "api":  # a fetch of profiles notes its logins, and stores nothing else
        return ("logins" in entry.notes) == (table == "user_facts")
    if entry.kind == "git":
        return table == "repo_facts"
    return table != "daily" and (entry.kind == "archive" or entry.first is None)


def lost_events(root: Path, entries: list[Entry], intact: list[Part]) -> Counter[str]:
    """Count, by source, the events that these entries stored and that no intact file holds."""
    lost: Counter[str] = Counter()
    for entry in entries:
        lost[entry.source] += entry.events
    files = [
        part
        for part in intact
        if part.table == "events" and any(e.overlaps(part.first, part.last) for e in entries)
    ]
    sources = {entry.id: entry.source for entry in entries}
    notes = [entry.notes for entry in entries]
    for start, end in parts.slices(files):
        rows = parts.scan_between(root, files, start, end).filter(pl.col("batch").is_in(sources))
        source = pl.col("batch").replace_strict(sources, return_dtype=pl.String).alias("source")
        for (name,), own in with_bots_named(rows, notes).collect().group_by(source):
            lost[name] -= count_distinct(own)
    return +lost


def refuse_damage(root: Path, damaged: list[Part], preface: str = "") -> None:
    """Raise an error that names the damaged files and their sources, unless all are mended."""
    if not (lacking := lacking_sources(root, damaged)):
        return
    with catalog.reading(root) as db:
        sources = read_sources(db, "")
    names = sorted({sources[name].label for names in lacking.values() for name in names})
    files = [f"{root / part.path} {_state(root, part)}" for part in lacking]
    contents = " and ".join(sorted({_CONTENTS[part.table] for part in lacking}))
    raise InputError(
        f"{preface}The store is damaged: {some_names(files)}. The {contents} there came from "
        f"{some_names(names)}. To mend it, put back what is damaged from a copy, or ingest, "
        "backfill or fetch those sources again. To go on without the lost rows, run "
        "`gitevolve repair`."
    )


def _state(root: Path, part: Part) -> str:
    if (root / part.path).exists():
        return "is cut short"
    is_aside = (root / SET_ASIDE / part.path).exists()
    return f"could not be read and was moved to {SET_ASIDE}/" if is_aside else "is missing"


@contextmanager
def explaining_damage(root: Path) -> Iterator[None]:
    """Turn a failed read into an error that names the file, if one is corrupt inside.

    Only reading a whole file shows that. It is set aside, so that later commands see it at once.
    """
    try:
        yield
    except parts.READ_ERRORS:
        with catalog.reading(root) as db:
            listed = catalog.parts(db)
        unreadable = [part for part in listed if not parts.is_readable(root / part.path)]
        for part in unreadable:
            set_aside(root, root / part.path)
        refuse_damage(root, unreadable)
        raise


def uncover(db: sqlite3.Connection, source: str, lost: list[Part], restored: list[Span]) -> None:
    """Take the times of lost files out of a source's coverage, so they are not read as silence."""
    holes = union((part.first, part.last + 1) for part in lost if part.table == "events")
    spans = "FROM spans WHERE batch IN (SELECT number FROM batches WHERE source = ?)"
    old = db.execute(f"SELECT * {spans}", (source,)).fetchall()
    db.execute(f"DELETE {spans}", (source,))
    for batch, subjects, type_, start, end in old:
        again = union(span[2:] for span in restored if span[:2] == (subjects, type_))
        kept = subtract([(start, end)], subtract(holes, again))
        db.executemany(
            "INSERT INTO spans VALUES (?, ?, ?, ?, ?)", [(batch, subjects, type_, *k) for k in kept]
        )
