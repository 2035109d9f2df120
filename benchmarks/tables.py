"""How fast event tables are read, by format: `python benchmarks/tables.py [ROWS]`.

The rows are synthetic. Each format is read in a fresh single-threaded process, as a worker of
`gitevolve ingest` reads it; storing the events is not included.
"""

import argparse
import multiprocessing
import os
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl

from storage.schema import PAPER_TYPES, TIME
from storage.tables.events import read_events


def write_tables(folder: Path, rows: int) -> list[Path]:
    random = np.random.default_rng(0)
    repo, actor = (pl.lit(random.zipf(1.3, rows) % most) for most in (10_000, 1_000_000))
    seconds = pl.lit(random.integers(1_704_067_200, 1_735_689_600, rows))
    events = pl.select(
        id=pl.int_range(rows) + 34_000_000_000,
        type=pl.lit(pl.Series(PAPER_TYPES).gather(random.integers(0, len(PAPER_TYPES), rows))),
        repo_name=pl.format("owner/repo-{}", repo),
        actor_login=pl.format("user{}", actor),
        action=pl.lit("opened"),
        created_at=(seconds * 1_000_000).cast(TIME),
    )
    text = events.with_columns(pl.col("created_at").dt.strftime("%F %T UTC"))
    paths = [folder / f"events.{suffix}" for suffix in ("parquet", "csv", "jsonl")]
    events.write_parquet(paths[0])
    text.write_csv(paths[1])
    text.write_ndjson(paths[2])
    return paths


def measure(path: Path) -> str:
    start = time.process_time()
    rows = sum(piece.height for piece in read_events(path).events)
    rate = rows / (time.process_time() - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return f"{path.suffix[1:]:8} {rate:>12,.0f} rows a CPU second {peak:>6,.0f} MB at peak"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int, nargs="?", default=5_000_000)
    rows = parser.parse_args().rows
    os.environ["POLARS_MAX_THREADS"] = "1"
    spawn = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as fresh,
    ):
        for path in fresh.submit(write_tables, Path(folder), rows).result():
            print(fresh.submit(measure, path).result())


if __name__ == "__main__":
    main()
