"""Makes a store usable again when its catalog or some of its files cannot be put back."""

import tempfile
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from storage.schema import Batch
from storage.store import adding, catalog, parts
from storage.store.compaction import compact
from storage.store.damage import lacking_sources
from storage.store.duplicates import distinct_across_kinds, linked_by_name
from storage.store.export import EXPORT, write_parquet
from storage.store.faults import keeping_files, taking_turns, writing_to
from storage.store.inspection import SET_ASIDE, inspect, set_aside
from storage.store.parts import SCHEMAS, Part
from storage.store.sources import read_sources
from storage.tables.events import read_events


@dataclass(frozen=True)
class Repair:
    """What a repair did."""

    given_up: list[str]  # the sources that lost rows
    unlisted_files: int
    unreadable_files: int  # among the unlisted ones
    recovered_events: int
    set_aside: Path


def repair(root: Path) -> Repair:
    """Give up the rows of damaged files, and store again the rows of files that are not listed.

    No file is deleted before its rows are stored, and an interrupted repair can be run again.
    """
    with taking_turns(root, "repair"):
        with keeping_files(root):
            findings = inspect(root)
        readable = [path for path in findings.strays if parts.is_readable(path)]
        given_up = _give_up(root, findings.damaged)
        events = _recover(root, readable, findings.damaged)
        for path in findings.strays:
            set_aside(root, path)
        compact(root)
    unlisted = len(findings.strays)
    return Repair(given_up, unlisted, unlisted - len(readable), events, root / SET_ASIDE)


def _give_up(root: Path, damaged: list[Part]) -> list[str]:
    lacking = {name for names in lacking_sources(root, damaged).values() for name in names}
    with catalog.reading(root) as db:
        sources = read_sources(db, "")
        latest = {e.source: e for e in catalog.entries(db, "NOT replaced") if e.source in lacking}
    for name, entry in latest.items():
        batch = Batch(name, entry.kind, skipped=entry.skipped, shard_of=entry.shard_of)
        batch.notes["lost"] = "yes"
        adding.add(root, batch, damaged=damaged)
    return sorted(sources[name].label for name in lacking)


def _recover(root: Path, strays: list[Path], damaged: list[Part]) -> int:
    """Store the files' events as a table, since only the catalog knew what they covered."""
    with catalog.reading(root) as db:
        replaced = [entry.id for entry in catalog.entries(db, "replaced")]
    source = f"recovered {datetime.now(UTC):%Y-%m-%d %H:%M:%S}"
    files = [parts.describe(root, path) for path in strays]
    live = ~pl.col("batch").is_in(replaced)
    for table in [name for name in SCHEMAS if name != "events"]:
        for file in (file for file in files if file.table == table):
            rows = parts.scan(root, table, [file]).filter(live).collect()
            batch = Batch(f"{source} {table}", "table")
            setattr(batch, table, rows)
            adding.add(root, batch, damaged=damaged)

    events = [file for file in files if file.table == "events"]
    pieces = (_as_exported(root, events, *stretch, live) for stretch in parts.slices(events))
    with tempfile.TemporaryDirectory(dir=root) as scratch:
        exported = Path(scratch, "recovered.parquet")
        with writing_to(root):
            if not write_parquet(pieces, exported):
                return 0
        batch = read_events(exported)
        batch.source = source
        return adding.add(root, batch, damaged=damaged).stored


def _as_exported(
    root: Path, files: list[Part], start: int, end: int, live: pl.Expr
) -> pl.DataFrame:
    """Return each event of a stretch once, with each table's batch as a source of its own."""
    batch = pl.col("batch")
    rows = pl.concat(
        parts.scan_between(root, [file], start, end)
        .filter(live)
        .with_columns(
            source=pl.when(kind="table").then(batch.cast(pl.String)).otherwise("kind"),
            source_kind="kind",
            # A merged file repeats its originals, so its rows must count as another batch's.
            batch=batch.xor(pl.lit(number << 32)),
        )
        .collect()
        for number, file in enumerate(files)
    )
    return distinct_across_kinds(linked_by_name(rows)).select(EXPORT.names())
