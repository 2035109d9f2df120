"""A store that has fallen behind its archive."""

from datetime import timedelta

import polars as pl

from storage.archive.reader import read_archive
from storage.store.store import Store
from storage.synthetic.activity import generate
from storage.synthetic.files import write_archive

DAYS = 330


def stored_until(workspace, archive, last, published):
    """Store synthetic history up to day `last`; the archive has the rest, up to `published`."""
    events = generate(12, DAYS, start=published - timedelta(DAYS - 1), events=12_000)
    old = pl.col("created_at").dt.date() <= last
    for file in write_archive(events.filter(old), archive.folder.with_name("old")):
        Store(workspace).add(read_archive(file))
    write_archive(events.filter(~old), archive.folder, hourly=True)
    return events
