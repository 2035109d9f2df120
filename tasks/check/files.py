"""Writes the files that only `check` has."""

import io
from pathlib import Path

import msgspec
import polars as pl

from storage.atomic import replacing
from storage.days import midnight
from tasks.check.findings import WATCHLIST_FIELDS
from tasks.check.results import Checked, document
from tasks.watch.results import WATCHLIST, conformed

DOCUMENT = "check.json"
_NEED_HISTORY = ("watchlist.csv", "maintainers.parquet", "key_people.parquet")


def write_results(checked: Checked, markdown: str, folder: Path) -> list[Path]:
    """Write summary.md and check.json, and the watchlist if no stage could make one."""
    contents = {
        "summary.md": markdown.encode(),
        DOCUMENT: msgspec.json.format(msgspec.json.encode(document(checked))),
    }
    if not checked.watched:
        contents["watchlist.parquet"] = _watchlist_without_history(checked)
        # An earlier run's tables must not pass for this one's.
        for name in _NEED_HISTORY:
            (folder / name).unlink(missing_ok=True)
    for name, content in contents.items():
        with replacing(folder / name) as draft:
            draft.write_bytes(content)
    return [folder / name for name in contents]


def _watchlist_without_history(checked: Checked) -> bytes:
    columns = {
        name: [getattr(each, name) for each in checked.findings] for name in WATCHLIST_FIELDS
    }
    rows = pl.DataFrame(columns).with_columns(origin=midnight(checked.origin))
    conformed(rows, WATCHLIST).write_parquet(buffer := io.BytesIO())
    return buffer.getvalue()
