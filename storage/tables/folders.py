"""The data files among the paths that a user names, and which of them form one export."""

import hashlib
import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from storage.errors import InputError

_DATA_NAME = re.compile(
    r"(?:\.(?:csv|tsv|tab|json|jsonl|ndjson|parquet|pq|xlsx|xlsm|xls|ods)|\d{5})"
    r"(?:\.(?:gz|gzip|bz2|xz|zst))?$",
    re.IGNORECASE,
)
# Hidden files, Spark's _SUCCESS, and the lock that Excel keeps beside an open workbook.
_NOT_THE_USERS = (".", "_", "~$")
# BigQuery and Spark pad the number. People and DuckDB put a word before it.
_PADDED_NUMBER = re.compile(r"(?<!\d)0\d{4,}")
_NAMED_NUMBER = re.compile(r"(?i)(?<![a-z])((?:part|shard|chunk)[-_ ]?|data_)\d{1,3}(?!\d)")


@dataclass
class Listing:
    """The sources among the paths that a user gave."""

    named: set[Path] = field(default_factory=set)
    found: set[Path] = field(default_factory=set)  # in a folder
    passed_over: set[Path] = field(default_factory=set)

    @property
    def files(self) -> list[Path]:
        """Return all that is to be read."""
        return sorted(self.named | self.found)


def list_files(
    paths: Iterable[Path], workspace: Path, is_source: Callable[[Path], bool] = lambda _: False
) -> Listing:
    """List the files that are named, and the data files in the folders that are.

    A folder for which `is_source` holds is listed itself, in place of its files. A workspace inside
    a folder is left out, since its Parquet files are no input.
    """
    listing = Listing()
    for path in paths:
        if path.is_dir():
            for file in _walk(path, workspace.resolve(), is_source):
                is_data = file.is_dir() or (_DATA_NAME.search(file.name) and file.is_file())
                (listing.found if is_data else listing.passed_over).add(file)
        elif path.is_file():
            listing.named.add(Path(os.path.normpath(path)))
        elif path.exists():
            raise InputError(f"{path} is a pipe or a device. Save its content to a file first.")
        else:
            raise InputError(f"{path} does not exist.")
    listing.found -= listing.named
    listing.passed_over -= listing.named
    if not listing.files:
        raise InputError(
            "The folder holds no CSV, TSV, JSON, Parquet or workbook file. "
            "A file with another extension is read if you name it."
        )
    return listing


def _walk(folder: Path, workspace: Path, is_source: Callable[[Path], bool]) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        raise error

    for parent, folders, files in os.walk(os.path.normpath(folder), onerror=fail):
        if is_source(Path(parent)):
            folders.clear()
            yield Path(parent)
            continue
        folders[:] = [
            name
            for name in folders
            if not name.startswith(_NOT_THE_USERS) and Path(parent, name).resolve() != workspace
        ]
        yield from (Path(parent, name) for name in files if not name.startswith(_NOT_THE_USERS))


def shard_pattern(path: Path) -> str | None:
    """Return what all shards of an export share, such as `/data/events-*.csv`, or else None."""
    pattern = _name_pattern(path.name)
    return None if pattern == path.name else str(path.parent.resolve() / pattern)


def _name_pattern(name: str) -> str:
    pattern, found = _PADDED_NUMBER.subn("*", name, count=1)
    return pattern if found else _NAMED_NUMBER.sub(r"\1*", name, count=1)


def export_label(path: Path) -> str | None:
    """Return the label that joins the shards of an export, or None for any other file.

    It tells apart exports saved over each other, whose repositories and days may differ.
    """
    pattern = shard_pattern(path)
    if not pattern:
        return None
    own = _name_pattern(path.name)
    names = sorted(os.listdir(path.parent))  # noqa: PTH208  (thousands, listed once a shard)
    first = path.with_name(next(name for name in names if _name_pattern(name) == own))
    return f"{pattern} ({first.stat().st_size:,} bytes first)"


def joint_label(files: list[Path]) -> str:
    """Return a label that joins tables which the user says are one."""
    digest = hashlib.sha256(repr([(path, path.stat().st_size) for path in files]).encode())
    return f"{files[0]} and others ({digest.hexdigest()[:8]})"


def is_machine_shard(path: Path) -> bool:
    """Say whether a program numbered the file. Such shards never share a row, while others may."""
    return bool(_PADDED_NUMBER.search(path.name))
