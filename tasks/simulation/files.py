"""How the simulation stages write and read what they pass to each other."""

import json
import pickle
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

import polars as pl

from models.history.history import History
from models.simulator.paths import Paths
from tasks.runtime.stage import Result

_PATHS = pl.Schema(
    {"repo": pl.Int32, "path": pl.Int16, "type": pl.Int8, "group": pl.Int16, "time": pl.Int64}
)


def load_history(selected: Result, origin: datetime) -> History:
    repos, events, coverage = (
        pl.scan_parquet(selected / f"{name}.parquet", glob=False)
        for name in ("repos", "events", "coverage")
    )
    return History.of(repos.collect(), events, coverage.collect(), origin)


def load_profiles(selected: Result) -> pl.DataFrame:
    return pl.read_parquet(selected / "users.parquet", glob=False)


def profiled_bots(selected: Result) -> list[str]:
    return load_profiles(selected).filter(user_type="Bot")["actor"].to_list()


def save_notes(notes: list[str], out: Path) -> None:
    (out / "notes.json").write_text(json.dumps(notes))


def load_notes(result: Result) -> list[str]:
    return list(json.loads((result / "notes.json").read_text()))


def save_object(value: object, path: Path) -> None:
    import torch

    # Unlike plain pickle, this writes equal tensors as equal bytes.
    torch.save(value, path, pickle_protocol=pickle.HIGHEST_PROTOCOL)


def load_object(path: Path) -> Any:
    """Only for files that a stage wrote into the workspace's cache."""
    import torch

    return torch.load(path, weights_only=False)


def save_paths(parts: Iterable[Paths], out: Path) -> None:
    for number, part in enumerate(parts):
        pl.DataFrame(part._asdict()).cast(_PATHS).write_parquet(out / f"paths-{number:06}.parquet")


def load_paths(shards: Iterable[Result]) -> Iterator[Paths]:
    for shard in shards:
        for file in sorted(shard.folder.glob("paths-*.parquet")):
            part = pl.read_parquet(file, glob=False).cast(pl.Int64)
            yield Paths(*(column.to_numpy() for column in part))
