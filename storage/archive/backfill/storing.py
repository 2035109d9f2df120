"""Puts one fetched hour into the store. It runs in a worker process."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import polars as pl

from storage.archive.backfill.mirrors import File, Transient
from storage.archive.backfill.plan import Hour
from storage.archive.reader import read_archive
from storage.errors import InputError
from storage.schema import Batch
from storage.store.adding import Tally
from storage.store.replacing import PoorerReplacement
from storage.store.store import Store

# Repository ids with the lower-case names under which a filter matched them.
Followed = set[tuple[int, str]]


@dataclass(frozen=True)
class StoredHour:
    """What one hour added to the store, and the repositories that its filter matched."""

    tally: Tally
    followed: Followed


def store_hour(store: Store, hour: Hour, file: File) -> StoredHour:
    """Read an hour's file into the store, in place of any earlier version that is no richer."""
    batch = read_archive(file.path, hour.only, file.label)
    followed: Followed = set()

    def events(pieces: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        try:
            for piece in pieces:
                if not hour.only.keeps_all:
                    names = piece.select("repo_id", pl.col("repo").str.to_lowercase())
                    followed.update(names.drop_nulls().unique().iter_rows())
                yield piece
        except InputError as error:
            raise Transient(str(error)) from None
        if batch.source != hour.name and batch.volume.is_empty():
            raise InputError(f"{file.label} holds events of another time than its name says.")
        # However little it has, this is the source's own file for the hour.
        batch.source = hour.name
        batch.notes["version"] = file.version
        if followed:
            batch.notes["followed"] = json.dumps(sorted(followed))

    batch.events = events(batch.events)
    try:
        return StoredHour(store.add(batch, replace=hour.state != "new", wary=True), followed)
    except PoorerReplacement as error:
        raise InputError(f"{file.label} looks like a bad copy: {error}") from None


def record_missing(store: Store, hour: Hour) -> None:
    """Note that the source lacks an hour, so that `status` can say so."""
    store.add(Batch(hour.name, "archive", notes={"missing": "404"}))


def followed_in(notes: Iterable[dict[str, str]]) -> Followed:
    """Return the repositories that filters matched in the hours that have these notes."""
    return {(id_, name) for each in notes for id_, name in json.loads(each.get("followed", "[]"))}
