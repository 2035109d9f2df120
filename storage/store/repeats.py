"""Counts how many of a batch's events the store does not hold yet."""

from pathlib import Path

import polars as pl

from storage.store import parts
from storage.store.bots import with_bots_named
from storage.store.duplicates import count_distinct
from storage.store.parts import Part


def count_unrepeated(
    root: Path,
    staged: list[Part],
    stored: list[Part],
    own: list[int],
    rivals: list[int],
    notes: dict[str, str],
) -> tuple[int, int]:
    """Count the staged events that the `own` batches lack, and those that all the `rivals` lack.

    `notes` are the staged batch's.
    """
    new_to_own = new_to_rivals = 0
    for start, end in parts.slices(staged + stored):
        new = parts.scan_between(root, staged, start, end).collect()
        if new.is_empty():
            continue
        same_time = pl.col("created_at").is_in(new["created_at"].unique().implode())
        candidates = with_bots_named(parts.scan_between(root, stored, start, end), [notes])
        old = candidates.filter(same_time, pl.col("batch").is_in(rivals)).collect()
        added, ours = _count_added(old, new), old.filter(pl.col("batch").is_in(own))
        new_to_own += added if ours.height == old.height else _count_added(ours, new)
        new_to_rivals += added
    return new_to_own, new_to_rivals


def _count_added(old: pl.DataFrame, new: pl.DataFrame) -> int:
    return min(new.height, max(0, count_distinct(pl.concat([old, new])) - count_distinct(old)))
