"""Made-up records, and reading them back."""

import gzip
import json
from datetime import UTC, datetime, timedelta

import polars as pl

from storage.archive.reader import read_archive
from storage.schema import EVENTS

NOON = datetime(2023, 3, 1, 12, tzinfo=UTC)


def record(number, *, at=None, type="WatchEvent", repo=(1, "acme/widget"), **fields):
    return {
        "id": str(number),
        "type": type,
        "actor": {"id": 100 + number, "login": f"user{number}"},
        "repo": {"id": repo[0], "name": repo[1]},
        "payload": {},
        "public": True,
        "created_at": f"{at or NOON + timedelta(seconds=number):%Y-%m-%dT%H:%M:%SZ}",
        **fields,
    }


def timeline_record(time, **fields):
    return {
        "created_at": time,
        "type": "WatchEvent",
        "actor": "ada",
        "actor_attributes": {"login": "ada", "type": "User", "email": "ada@example.org"},
        "repository": {"name": "widget", "owner": "acme"},
        "url": "https://github.com/acme/widget",
        "payload": {"action": "started"},
        **fields,
    }


def line(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False).encode()


def write(path, content):
    if not isinstance(content, bytes):
        content = b"".join(line(value) + b"\n" for value in content)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(content, 1, mtime=0) if path.suffix == ".gz" else content)
    return path


def read(path, **options):
    """The batch, with its events in one table."""
    batch = read_archive(path, **options)
    batch.events = pl.concat([EVENTS.to_frame(), *batch.events])
    return batch
