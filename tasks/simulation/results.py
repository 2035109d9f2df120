"""The stages that write the files users keep, where repositories get their names."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq

from models.actions.summary import summarise_actions
from models.simulator.paths import Paths
from models.simulator.summary import summarise_paths
from storage.schema import TIME
from tasks.runtime.result import Result
from tasks.runtime.stage import stage
from tasks.simulation.files import load_history, load_paths
from tasks.simulation.inputs import load_embeddings, load_groups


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
    return part.to_frame(names).select(
        pl.repeat(sampled.model, pl.len()).alias("model"),
        pl.repeat(sampled.origin, pl.len(), dtype=TIME).alias("origin"),
        pl.all(),
    )


@stage(name="collect paths")
def collect_paths(out: Path, samples: list[Sampled]) -> None:
    """Write all the paths into one file, with a row for each event."""
    empty = _named(samples[0], pl.Series(dtype=pl.String), Paths.joined([])).to_arrow()
    with pq.ParquetWriter(out / "paths.parquet", empty.schema, compression="zstd") as writer:
        for sampled in samples:
            names = load_history(sampled.history, sampled.origin).repos["repo"]
            for part in load_paths(sampled.shards):
                writer.write_table(_named(sampled, names, part).to_arrow())


@stage(name="collect groups and embeddings")
def collect_inputs(out: Path, sampled: Sampled) -> None:
    """Write each user's group and each repository's embedding, if the model has them."""
    if sampled.groups and sampled.embeddings:
        history = load_history(sampled.history, sampled.origin)
        load_groups(sampled.groups).to_frame(history).write_parquet(out / "groups.parquet")
        embeddings = load_embeddings(sampled.embeddings).to_frame(history)
        embeddings.write_parquet(out / "embeddings.parquet")


@stage(name="summarise")
def summarise(out: Path, sampled: Sampled, days: int, paths: int) -> None:
    """Write each repository's expected events and actions, with their intervals."""
    history = load_history(sampled.history, sampled.origin)
    for name, table in (
        ("forecast", summarise_paths(history, load_paths(sampled.shards), days, paths)),
        ("actions", summarise_actions(history, load_paths(sampled.shards), paths)),
    ):
        table = table.with_columns(model=pl.lit(sampled.model), origin=sampled.origin, days=days)
        table.write_parquet(out / f"{name}.parquet")
