"""Locks between processes, and failed writes. The system frees a lock when its holder dies."""

import fcntl
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from storage.errors import InputError


@contextmanager
def writing_to(place: Path) -> Iterator[None]:
    """Turn a failed write in the block into an error that says what to do."""
    try:
        yield
    except (OSError, sqlite3.OperationalError, pl.exceptions.ComputeError) as error:
        raise InputError(
            f"Could not write to {place}: {error}. What was stored before is intact. "
            "See that the disk has room and may be written to, then run the command again."
        ) from error


@contextmanager
def _locked(path: Path, mode: int) -> Iterator[bool]:
    if not path.exists():
        with writing_to(path.parent):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
    with path.open() as file:
        try:
            fcntl.flock(file, mode)
            held = True
        except BlockingIOError:
            held = False
        yield held


@contextmanager
def keeping_files(root: Path) -> Iterator[None]:
    """Keep any file from being deleted meanwhile. Any number of processes may hold this."""
    with _locked(root / "files.lock", fcntl.LOCK_SH):
        yield


@contextmanager
def alone_with_files(root: Path) -> Iterator[bool]:
    """Yield whether nobody else is reading or writing, and if so keep it that way."""
    with _locked(root / "files.lock", fcntl.LOCK_EX | fcntl.LOCK_NB) as alone:
        yield alone


@contextmanager
def taking_turns(root: Path, work: str) -> Iterator[None]:
    """Wait until no other process does this kind of work in the store, and keep them waiting."""
    with _locked(root / f"{work}.lock", fcntl.LOCK_EX):
        yield
