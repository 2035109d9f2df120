"""Reads an archive file of any era, or saved Events API pages, into a batch for the store."""

import hashlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl

from storage.archive.columns import pieces
from storage.archive.decoding import page_values
from storage.archive.extent import Extent, intervals
from storage.archive.filter import EVERYTHING, Filter
from storage.archive.periods import Period, named_period
from storage.archive.stream import MB, Records, as_text, unpacked
from storage.errors import InputError
from storage.schema import COVERAGE, REPO_FACTS, USER_FACTS, Batch


def is_archive(path: Path) -> bool:
    """Return whether the file holds GitHub's own event records, and not the rows of a table.

    A failed download counts as one, so that reading it says what is wrong.
    """
    is_packed_json = path.name.lower().endswith(".json.gz")
    try:
        with unpacked(path, str(path)) as content:
            head = content.read(MB // 16)
    except InputError:
        return is_packed_json
    records = [value for value in islice(page_values(as_text(head)), 20) if isinstance(value, dict)]
    if records:
        return any(map(_is_event, records))
    return is_packed_json or named_period(path.name) is not None


def read_archive(path: Path, only: Filter = EVERYTHING, label: str | None = None) -> Batch:
    """Return a file as a batch, whose other fields are filled in once `events` is consumed.

    `label` stands for the file in messages.
    """
    period = named_period(path.name)
    label = label or str(path)
    batch = Batch(source=period.name if period else _excerpt_name(path, label), kind="archive")
    batch.events = _events(batch, Records(path, label), period, only)
    return batch


def _is_event(record: dict[str, Any]) -> bool:
    # BigQuery's exports have the same keys, but their payload is text or absent.
    has_envelope = isinstance(record.get("repo"), dict) or "actor_attributes" in record
    return has_envelope and "type" in record and isinstance(record.get("payload"), dict)


def _excerpt_name(path: Path, label: str) -> str:
    """Return a name that includes the content's hash, since saved pages often share a file name."""
    with unpacked(path, label), path.open("rb") as file:
        return f"{path.name}-{hashlib.file_digest(file, 'sha256').hexdigest()[:12]}"


def _events(
    batch: Batch, records: Records, period: Period | None, only: Filter
) -> Iterator[pl.DataFrame]:
    extent, repo_facts, user_facts = Extent(), [], []
    for piece in pieces(records, only):
        extent.add(piece.events, piece.dropped)
        batch.skipped += piece.skipped
        events, facts = only.apply(piece.events, piece.repo_facts)
        repo_facts.append(facts)
        user_facts.append(piece.user_facts)
        if events.height:
            yield events
    if records.unreadable and not (extent.events or batch.skipped):
        raise InputError(
            f"{records.label} holds no readable event. It may be an error message saved in place "
            "of the data: look at it, and download it again."
        )
    batch.skipped += records.unreadable
    # An empty note clears what an earlier backfill of this hour left.
    batch.notes |= {"unreadable": str(records.unreadable), "filter": only.to_note(), "missing": ""}
    batch.repo_facts = _conform(REPO_FACTS, repo_facts).with_columns(timeless=False)
    batch.user_facts = _conform(USER_FACTS, user_facts).with_columns(timeless=False)
    observed = extent.whole(period) if period else None
    if period and (observed is None or extent.part_of_an_hour()):
        # Under the hour's name, it would keep a backfill from fetching the real file.
        batch.source = _excerpt_name(records.path, records.label)
    if observed is None:
        batch.coverage = _conform(COVERAGE, [extent.excerpt()])
    elif extent.events or not batch.skipped:  # blanked records say nothing of what happened
        batch.coverage = _conform(COVERAGE, [only.scope().join(intervals(observed), how="cross")])
        batch.volume = extent.volume()


def _conform(schema: pl.Schema, tables: list[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat([schema.to_frame(), *tables], how="diagonal")
