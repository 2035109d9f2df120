"""The SQLite file that says what the store holds. A write happens when its transaction commits."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from storage.errors import InputError
from storage.schema import Kind
from storage.store.faults import writing_to
from storage.store.parts import Part

FORMAT = 1
FILE = "catalog.sqlite"

_TABLES = """
CREATE TABLE version (token TEXT);
INSERT INTO version VALUES ('empty');
CREATE TABLE batches (
    number INTEGER PRIMARY KEY AUTOINCREMENT, id INTEGER, source TEXT, kind TEXT,
    archive_export INTEGER, shard_of TEXT, notes TEXT, events INTEGER, skipped INTEGER,
    first INTEGER, last INTEGER, replaced INTEGER DEFAULT 0);
CREATE INDEX batches_by_source ON batches (source);
CREATE INDEX batches_by_time ON batches (last, first);
CREATE TABLE parts (
    tbl TEXT, path TEXT PRIMARY KEY, rows INTEGER, first INTEGER, last INTEGER, packed INTEGER)
    WITHOUT ROWID;
CREATE TABLE subjects (digest TEXT PRIMARY KEY, lines TEXT);
CREATE TABLE spans (batch INTEGER, subjects TEXT, type TEXT, start INTEGER, end INTEGER);
CREATE INDEX spans_by_batch ON spans (batch);
CREATE TABLE types (batch INTEGER, type TEXT, first INTEGER, PRIMARY KEY (batch, type))
    WITHOUT ROWID;
CREATE TABLE volume (
    batch INTEGER, hour INTEGER, type TEXT, count INTEGER, PRIMARY KEY (batch, hour, type))
    WITHOUT ROWID
"""


class Entry(NamedTuple):
    """One add. `id` is on its rows in the files; `number` orders adds and keys the catalog."""

    number: int
    id: int
    source: str
    kind: Kind
    archive_export: bool
    shard_of: str | None
    notes: dict[str, str]
    events: int
    skipped: int
    first: int | None
    last: int | None
    replaced: bool

    @property
    def mends(self) -> list[str]:
        """The paths of the files that were damaged when it was added."""
        return self.notes.get("mends", "").split()

    def overlaps(self, first: int, last: int) -> bool:
        """Return whether the times of its events reach into this range."""
        if self.first is None or self.last is None:
            return False
        return self.first <= last and self.last >= first


@contextmanager
def _connected(target: Path | str) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(target, timeout=600, isolation_level=None)) as db:
            yield db
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise InputError(
                f"{target} is damaged ({error}). Restore the store from a copy, "
                "or move that file away and run `gitevolve repair`."
            ) from error
        raise


def _is_laid_out(db: sqlite3.Connection, root: Path) -> bool:
    (found,) = db.execute("PRAGMA user_version").fetchone()
    if found not in (0, FORMAT):
        raise InputError(
            f"The store in {root} has format {found}, and this GitEvolve reads format {FORMAT}. "
            "Use the version that wrote it, or another workspace."
        )
    return bool(found)


def _lay_out(db: sqlite3.Connection) -> None:
    for statement in _TABLES.split(";"):
        db.execute(statement)
    db.execute(f"PRAGMA user_version = {FORMAT}")


@contextmanager
def reading(root: Path) -> Iterator[sqlite3.Connection]:
    """Yield one consistent view. A store that was never written reads as empty."""
    if (root / FILE).exists():
        with _connected(root / FILE) as db:
            db.execute("BEGIN")
            if _is_laid_out(db, root):
                yield db
                return
    with _connected(":memory:") as db:
        _lay_out(db)
        yield db


@contextmanager
def changing(root: Path) -> Iterator[sqlite3.Connection]:
    """Yield the catalog in a transaction, which commits if the block succeeds."""
    with writing_to(root), _connected(root / FILE) as db:
        db.execute("BEGIN IMMEDIATE")
        if not _is_laid_out(db, root):
            _lay_out(db)
        yield db
        db.execute("COMMIT")


def entries(db: sqlite3.Connection, where: str = "1", *values: object) -> list[Entry]:
    """Return the entries that `where` picks, in the order in which they were added."""
    found = [Entry(*row) for row in db.execute(f"SELECT * FROM batches WHERE {where}", values)]
    return sorted(entry._replace(notes=json.loads(str(entry.notes))) for entry in found)


def parts(db: sqlite3.Connection, where: str = "1", *values: object) -> list[Part]:
    """Return the listed files that `where` picks."""
    return [Part(*row) for row in db.execute(f"SELECT * FROM parts WHERE {where}", values)]


def intact_parts(
    db: sqlite3.Connection, damaged: Iterable[Part], where: str = "1", *values: object
) -> list[Part]:
    """Return the listed files that `where` picks, less the damaged ones."""
    paths = {part.path for part in damaged}
    return [part for part in parts(db, where, *values) if part.path not in paths]


def unlist_parts(db: sqlite3.Connection, old: Iterable[Part]) -> None:
    """Stop counting these files."""
    db.executemany("DELETE FROM parts WHERE path = ?", [(part.path,) for part in old])


def list_parts(db: sqlite3.Connection, written: Iterable[Part]) -> None:
    """Make these files count."""
    db.executemany("INSERT INTO parts VALUES (?, ?, ?, ?, ?, ?)", written)


def drop_source(db: sqlite3.Connection, source: str) -> None:
    """Mark a source as replaced. Its rows stay in the files, hidden, until a compaction."""
    for table in ("spans", "types", "volume"):
        db.execute(
            f"DELETE FROM {table} WHERE batch IN (SELECT number FROM batches WHERE source = ?)",
            (source,),
        )
    db.execute("UPDATE batches SET replaced = 1 WHERE source = ?", (source,))
