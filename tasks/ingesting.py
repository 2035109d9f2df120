"""Reads files into the store. Workers run this, and start sooner since it needs no Prefect."""

from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from storage.archive.reader import is_archive, read_archive
from storage.errors import InputError
from storage.git.local import read_clone
from storage.schema import Batch, Kind
from storage.store.adding import Tally
from storage.store.gaps.statements import Statement
from storage.store.identity import OWN_KEY
from storage.store.store import Store
from storage.tables.events import read_events
from storage.tables.layout import MissingColumn
from storage.tables.options import TableOptions
from storage.tables.vocabulary import ARCHIVE_TYPES
from storage.workspace import Workspace

# The files that are stored together or not at all. Nearly always there is one.
Unit = tuple[Path, ...]


@dataclass(frozen=True)
class Ingested:
    """What became of one unit: it has a tally or else an error."""

    files: Unit
    source: str = ""
    kind: Kind | None = None
    tally: Tally = field(default=Tally(0, 0, 0, 0))
    notes: list[str] = field(default_factory=list)
    error: str | None = None
    holds_profiles: bool = False


def store_units(
    workspace: Workspace, units: list[Unit], options: TableOptions, label: str | None, replace: bool
) -> list[Ingested]:
    """Store each unit, and return what became of it."""
    store = Store(workspace)
    return [_ingest(store, unit, options, label, replace) for unit in units]


def _ingest(
    store: Store, unit: Unit, options: TableOptions, label: str | None, replace: bool
) -> Ingested:
    try:
        if unit[0].is_dir():
            batch = read_clone(unit[0])
        elif is_archive(unit[0]):
            batch = read_archive(unit[0])
        else:
            batch = read_events(*unit, options=options)
            batch.shard_of = label or batch.shard_of
        tally = store.add(batch, replace)
    except MissingColumn as error:
        # Imported here, since it brings a gazetteer that no other file needs.
        from storage.tables.profiles import holds_profiles

        return Ingested(unit, error=str(error), holds_profiles=holds_profiles(unit[0]))
    except InputError as error:
        return Ingested(unit, error=str(error))
    notes = _table_notes(batch, unit[0].name, options) if batch.kind == "table" else []
    if batch.kind == "git":
        notes.append(batch.notes["summary"])
    if damaged := int(batch.notes.get("unreadable", 0)):
        notes.append(f"{unit[0].name}: damaged records skipped: {damaged:,}.")
    return Ingested(unit, batch.source, batch.kind, tally, notes)


def _table_notes(batch: Batch, name: str, options: TableOptions) -> list[str]:
    notes = []
    if batch.coverage.height:
        repos, types, first, last = batch.coverage.select(
            pl.col("repo").str.to_lowercase().n_unique(),
            pl.col("type").n_unique(),
            pl.col("start").min().dt.date(),
            pl.col("end").max().dt.offset_by("-1d").dt.date(),
        ).row(0)
        origin = " It comes from GH Archive and shares its collapses." * batch.archive_export
        notes.append(
            f"{name} covers {first} to {last} (repositories: {repos:,}, types: {types}).{origin}"
        )
    if options.coverage and batch.coverage.height:
        every = batch.coverage.select(OWN_KEY).n_unique()
        if others := every - len(Statement.of(batch.notes).keys):
            notes.append(
                f"{options.coverage.name} does not name {others:,} of its {every:,} repositories, "
                "whose coverage is therefore taken from their rows."
            )
    if batch.skipped:
        first_skipped = batch.notes["first_skipped"]
        notes.append(f"{name}: rows skipped: {batch.skipped:,}. The first: {first_skipped}.")
    if unknown := sorted(set(batch.volume["type"].unique()) - ARCHIVE_TYPES):
        notes.append(
            f"{name} has types that GitHub does not: {', '.join(unknown[:5])}. "
            "They are stored, but no model uses them."
        )
    return notes
