"""Compares the store's files with its catalog, so that no file is deleted or ignored on a guess."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from storage.errors import InputError
from storage.store import catalog, parts
from storage.store.faults import writing_to
from storage.store.parts import SCHEMAS, Part

SET_ASIDE = "set-aside"
UNFINISHED = "unfinished"

# A name with a hidden prefix is a file that `replacing` never finished.
_OWN_NAME = re.compile(r"(\.[0-9a-f]{32}\.)?[0-9a-f]{32}\.parquet")


@dataclass(frozen=True)
class Findings:
    """Where the files and the catalog disagree."""

    damaged: list[Part]  # listed, but missing or cut short
    spare: list[Path]  # unlisted, and shown to be an unfinished write or a merged file's original
    strays: list[Path]  # unlisted, and perhaps the only copy of their rows


def inspect(root: Path) -> Findings:
    """Return what is amiss. The caller holds a lock that keeps files from being deleted."""
    # In this order, a file that is being added is seen either with its mark or in the catalog.
    present = own_files(root)
    unfinished = {int(mark.name) for mark in root.glob(f"{UNFINISHED}/[0-9]*")}
    with catalog.reading(root) as db:
        listed = catalog.parts(db)
        entries = catalog.entries(db)
    known = {entry.id for entry in entries}
    # A file that comes back after it was given up may hold rows that were not added again.
    mended = {root / path for entry in entries for path in entry.mends}
    damaged = [part for part in listed if not parts.is_whole(root / part.path)]
    # The rows of a known batch are in the listed files, but only while all of those can be read.
    explained = unfinished - known if damaged else unfinished | known
    spare, strays = [], []
    for path in sorted(present - {root / part.path for part in listed}):
        batches = set() if path.name.startswith(".") else _batches_in(path)
        if batches is not None and batches <= explained and path not in mended:
            spare.append(path)
        elif path.exists():
            strays.append(path)
    return Findings(damaged, spare, strays)


def own_files(root: Path) -> set[Path]:
    """Return the files that a store wrote in this folder, whether or not its catalog lists them."""
    return {
        Path(folder, name)
        for table in SCHEMAS
        for folder, _, names in os.walk(root / table)
        for name in filter(_OWN_NAME.fullmatch, names)
    }


def _batches_in(path: Path) -> set[int] | None:
    with suppress(*parts.READ_ERRORS):
        return set(pl.read_parquet(path, columns=["batch"], glob=False)["batch"].unique())
    return None


def refuse_strays(root: Path, findings: Findings) -> None:
    """Raise an error if there are files that the catalog should list and does not."""
    if not (strays := findings.strays):
        return
    with catalog.reading(root) as db:
        is_empty = not db.execute("SELECT 1 FROM batches").fetchone()
    state = "is missing or empty" if is_empty else "is older than the store's files, or another's"
    raise InputError(
        f"{root / catalog.FILE} {state}: it does not list {len(strays):,} of the files there, "
        f"such as {strays[0].relative_to(root)}. Nothing was changed. Put back the catalog that "
        "belongs with these files, or run `gitevolve repair` to recover their rows without it."
    )


@contextmanager
def marked_unfinished(root: Path, batch: int) -> Iterator[None]:
    """Mark a batch until the block succeeds, which shows that its files never counted."""
    mark = root / UNFINISHED / str(batch)
    with writing_to(root):
        mark.parent.mkdir(exist_ok=True)
        mark.touch()
    yield
    mark.unlink()


def set_aside(root: Path, path: Path) -> None:
    """Move a file to where the store neither reads nor deletes it."""
    target = root / SET_ASIDE / path.relative_to(root)
    with writing_to(root), suppress(FileNotFoundError):
        target.parent.mkdir(parents=True, exist_ok=True)
        path.replace(target)
