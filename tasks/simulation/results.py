"""The stages that write the files users keep, where repositories get their names."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq

from models.history.vocabulary import TYPES
from models.simulator.paths import Paths
from models.simulator.summary import summarise_paths
from storage.schema import TIME
from tasks.runtime.stage import Result, stage
from tasks.simulation.files import load_history, load_paths


@dataclass(frozen=True)
class Sampled:
    """One model's paths from one origin."""

    model: str
    origin: datetime
    history: Result
    shards: list[Result]
    # What the model knew of users and repositories. A baseline has neither.
    groups: Result | None = None
    embeddings: Result | None = None


def _named(sampled: Sampled, names: pl.Series, part: Paths) -> pl.DataFrame:
    return pl.DataFrame(part._asdict()).select(
        model=pl.repeat(sampled.model, pl.len()),
        origin=pl.repeat(sampled.origin, pl.len(), dtype=TIME),
        repo=names.gather(part.repo),
        path=pl.col("path").cast(pl.Int32),
        type=pl.Series(TYPES).gather(part.type),
        group=pl.col("group").cast(pl.Int16),
        created_at=pl.from_epoch("time").cast(TIME),
    )


def _frames(samples: list[Sampled]) -> Iterator[pl.DataFrame]:
    for sampled in samples:
        names = load_history(sampled.history, sampled.origin).repos["repo"]
        yield from (_named(sampled, names, part) for part in load_paths(sampled.shards))


@stage(name="collect paths")
def collect_paths(out: Path, samples: list[Sampled]) -> None:
    empty = _named(samples[0], pl.Series(dtype=pl.String), Paths.joined([])).to_arrow()
    with pq.ParquetWriter(out / "paths.parquet", empty.schema, compression="zstd") as writer:
        for frame in _frames(samples):
            writer.write_table(frame.to_arrow())


@stage(name="summarise")
def summarise(out: Path, sampled: Sampled, days: int, paths: int) -> None:
    history = load_history(sampled.history, sampled.origin)
    table = summarise_paths(history, load_paths(sampled.shards), days, paths)
    table = table.with_columns(model=pl.lit(sampled.model), origin=sampled.origin, days=days)
    table.write_parquet(out / "forecast.parquet")
