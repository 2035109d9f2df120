"""How the simulation stages write and read what they pass to each other."""

import json
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path

import polars as pl

from models.history.history import History
from models.simulator.paths import Paths
from tasks.runtime.result import Result

_PATHS = pl.Schema(
    {"repo": pl.Int32, "path": pl.Int16, "type": pl.Int8, "group": pl.Int16, "time": pl.Int64}
    | {"action": pl.Int8}
)


def load_history(history: Result, origin: datetime) -> History:
    """Read a history that was selected from the store, up to `origin`."""
    repos, events, coverage, users = (
        pl.scan_parquet(history / f"{name}.parquet", glob=False)
        for name in ("repos", "events", "coverage", "users")
    )
    return History.of(repos.collect(), events, coverage.collect(), origin, users.collect())


def profiled_bots(history: Result) -> list[str]:
    """Return the users whose profile says that they are bots."""
    users = pl.read_parquet(history / "users.parquet", glob=False)
    return users.filter(user_type="Bot")["actor"].to_list()


def save_notes(notes: list[str], out: Path) -> None:
    """Write a stage's sentences for the user."""
    (out / "notes.json").write_text(json.dumps(notes))


def load_notes(result: Result) -> list[str]:
    """Read the sentences that a stage wrote."""
    return list(json.loads((result / "notes.json").read_text()))


def save_paths(parts: Iterable[Paths], out: Path) -> None:
    """Write each part of some paths to a file of its own."""
    for number, part in enumerate(parts):
        table = pl.DataFrame(part.filled()._asdict()).cast(_PATHS)
        table.write_parquet(out / f"paths-{number:06}.parquet")


def load_paths(shards: Iterable[Result]) -> Iterator[Paths]:
    """Yield the parts that sampling stages wrote, one at a time."""
    for shard in shards:
        for file in sorted(shard.folder.glob("paths-*.parquet")):
            part = pl.read_parquet(file, glob=False).cast(pl.Int64)
            yield Paths(*(column.to_numpy() for column in part))
