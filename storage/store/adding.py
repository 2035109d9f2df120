"""Adds a batch: its files are written first, then one transaction makes all of it count."""

from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from storage.schema import Batch
from storage.store.damage import explaining_damage
from storage.store.draft import Draft
from storage.store.faults import keeping_files, taking_turns
from storage.store.inspection import marked_unfinished
from storage.store.parts import SCHEMAS, Part


class Tally(NamedTuple):
    """What became of a batch's records: read = stored + duplicates + skipped."""

    read: int
    stored: int
    duplicates: int
    skipped: int


def add(
    root: Path, batch: Batch, replace: bool = False, *, damaged: list[Part], wary: bool = False
) -> Tally:
    """Store a batch whole or not at all. If `wary`, it may not replace one that holds far more."""
    draft = Draft(root, batch, damaged)
    with keeping_files(root), marked_unfinished(root, draft.id), ExitStack() as turn:
        try:
            draft.write()
            # Two batches that repeat each other would otherwise both count their events as new.
            turn.enter_context(taking_turns(root, batch.kind))
            with explaining_damage(root):
                if replace:
                    draft.check_replacement(wary)
                new_to_source, new_to_store = draft.count_new(replace)
                lost, kept = (0, 0) if replace else draft.count_lost()
                is_file = batch.kind in ("archive", "table") and draft.rows > 0
                if lost and is_file and kept + new_to_source == draft.count_new(True)[0]:
                    # The file repeats all that is left of its source, so it can take its place.
                    replace, new_to_source, lost = True, kept + new_to_source, 0
        except BaseException:
            draft.discard(*SCHEMAS)
            raise
        if not new_to_source:
            draft.discard("events")
        skipped = batch.skipped + draft.unusable
        # A commit that seems to fail may have happened, so its files are left to compaction.
        draft.commit(replace, new_to_source, skipped, lost)
    return Tally(draft.rows + skipped, new_to_store, draft.rows - new_to_store, skipped)
