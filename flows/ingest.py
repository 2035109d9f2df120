"""`ingest`: archive files, event tables and git clones into the store."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from flows.cli.summaries.ingest import tally_sentence
from flows.runtime.flow import command_flow
from flows.runtime.partial import fail_with
from flows.settings.ingest import IngestSettings
from storage.store.summary import Stretch
from storage.tables.coverage import read_coverage
from storage.tables.folders import joint_label, list_files
from tasks.ingest import (
    compact_store,
    find_gaps,
    ingest_shard,
    is_clone_without_events,
    split_files,
)
from tasks.ingesting import Ingested
from tasks.runtime.futures import gather
from tasks.runtime.run import current_run


@dataclass(frozen=True)
class Ingestion:
    """What `ingest` stored, and what it left in the folders that it was given."""

    stored: list[Ingested]
    gaps: list[Stretch]  # of the tables among them
    profiles: list[Path]  # tables for `profiles import`
    passed_over: list[Path]  # files of no known format


@command_flow
def ingest(settings: IngestSettings) -> Ingestion:
    """Store each file whole or not at all. A bad one fails the run, but the others are kept."""
    root = settings.space.root
    listing = list_files(settings.paths, root, partial(is_clone_without_events, root))
    if settings.coverage:
        read_coverage(settings.coverage, settings.date_order)  # refused once, before any work
        listing.found = {path for path in listing.found if not path.samefile(settings.coverage)}
    label = joint_label(listing.files) if settings.one_table and listing.files else None
    shards = [
        ingest_shard.submit(
            settings.space, number, units, settings.table_options, label, settings.replace
        )
        for number, units in enumerate(split_files(listing.files, current_run().workers), start=1)
    ]
    results = [each for shard in gather(shards, "Reading files") for each in shard]

    stored, errors, profiles = [], [], []
    for each in sorted(results, key=lambda each: each.files):
        if not each.error:
            stored.append(each)
        elif not each.holds_profiles:
            errors.append(each.error)
        elif each.files[0] in listing.found and len(results) > 1:
            profiles.append(each.files[0])
        else:
            errors.append(f"{each.error} If it holds profiles, use `gitevolve profiles import`.")
    if stored and settings.compact:
        compact_store(settings.space)
    if errors or not stored:
        fail_with(errors or ["No file holds events."], [tally_sentence(stored)] if stored else [])
    tables = {each.source for each in stored if each.kind == "table"}
    gaps = find_gaps(settings.space, tables) if tables else []
    return Ingestion(stored, gaps, profiles, sorted(listing.passed_over))
