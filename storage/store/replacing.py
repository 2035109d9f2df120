"""Checks that a batch is fit to take the place of what its source has stored."""

from pathlib import Path

import polars as pl

from storage.errors import InputError
from storage.schema import Batch
from storage.store import catalog, parts
from storage.store.catalog import Entry
from storage.store.duplicates import count_distinct
from storage.store.parts import Part

# A file that is published again lacks a few deleted events. One that lacks more is a bad copy.
LEAST_SHARE_KEPT = 0.8


class PoorerReplacement(InputError):
    """The batch was not stored, because it would have replaced much more than it holds."""


def refuse_nothing(batch: Batch, staged: list[Part], old: list[Entry]) -> None:
    """Raise an error if a batch with no usable row would replace one that had some."""
    # The last shard of an export may well be empty the second time.
    if staged or batch.volume.height or batch.shard_of:
        return
    if any(entry.events or entry.kind == "table" for entry in old):
        raise PoorerReplacement(f"{batch.source} has no usable record, so the stored one was kept.")


def refuse_poorer(
    root: Path, batch: Batch, staged: list[Part], old: list[Entry], damaged: list[Part]
) -> None:
    """Raise an error if the batch has far fewer events than its source has stored."""
    with catalog.reading(root) as db:
        volumes = "SELECT coalesce(sum(count), 0) FROM volume WHERE batch = ?"
        volume = max((db.execute(volumes, (e.number,)).fetchone()[0] for e in old), default=0)
        stored = [
            part
            for part in catalog.intact_parts(db, damaged, "tbl = 'events'")
            if any(entry.overlaps(part.first, part.last) for entry in old)
        ]
    own = pl.col("batch").is_in([entry.id for entry in old])
    before = parts.scan(root, "events", stored).filter(own).collect()
    after = parts.scan(root, "events", staged).collect()
    measures = {
        "usable records": (int(batch.volume["count"].sum()), volume),
        "events of the chosen repositories": (count_distinct(after), count_distinct(before)),
        "events with an actor": (
            count_distinct(after.drop_nulls("actor")),
            count_distinct(before.drop_nulls("actor")),
        ),
    }
    for name, (new, had) in measures.items():
        if new < LEAST_SHARE_KEPT * had:
            raise PoorerReplacement(
                f"it has {new:,} {name} against {had:,} before, so the stored one was kept. "
                "If it is right after all, run `gitevolve ingest --replace` on a copy of it."
            )
