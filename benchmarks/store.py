"""Times the store on one month of synthetic archive hours, and measures its peak memory.

    python benchmarks/store.py [--events 100000000] [--folder DIR]

Each step runs in a fresh process, so that the peak is its own. A hundred million events need
about 8 GB of disk.
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl

from storage.cohort import Cohort
from storage.schema import COVERAGE, EVENTS, PAPER_TYPES, VOLUME, Batch
from storage.store.intervals import HOUR_MICROS, micros
from storage.store.store import Store
from storage.workspace import Workspace

START, HOURS = datetime(2024, 6, 1, tzinfo=UTC), 720
END = START + timedelta(hours=HOURS)
EVENTS_PER_REPO = 12
TYPE_SHARES = [0.01, 0.11, 0.03, 0.01, 0.05, 0.02, 0.07, 0.02, 0.63, 0.05]
COHORT = 1_000


def name_of(repo_id: pl.Expr) -> pl.Expr:
    return pl.format("owner-{}/repository-{}", repo_id // 3, repo_id)


def hour_batch(hour: int, total: int) -> Batch:
    random, size = np.random.default_rng(hour), total // HOURS
    start = START + timedelta(hours=hour)
    # Heavy-tailed: of 8 million repositories, the busiest thousand have 5% of the events.
    repo_id, actor_id = (random.random((2, size)) ** 3 * total / EVENTS_PER_REPO).astype(np.int64)
    events = pl.DataFrame(
        {
            "event_id": np.arange(size) + hour * size,
            "type": pl.Series(PAPER_TYPES).gather(random.choice(10, size, p=TYPE_SHARES)),
            "created_at": micros(start)
            + np.sort(random.integers(0, 3600, size)) * (HOUR_MICROS // 3600),
            "repo_id": repo_id,
            "actor_id": actor_id,
        }
    ).with_columns(
        repo=name_of(pl.col("repo_id")),
        actor=pl.format("user-{}", "actor_id"),
        action=None,
        ref_type=None,
    )
    volume = events.group_by("type").len("count").with_columns(hour=start)
    coverage = dict.fromkeys(COVERAGE) | {"start": start, "end": start + timedelta(hours=1)}
    return Batch(
        f"hour {hour}",
        "archive",
        [events.select(EVENTS.names()).cast(EVENTS)],
        pl.DataFrame([coverage], COVERAGE),
        volume.select(VOLUME.names()).cast(VOLUME),
    )


def add(store: Store, total: int) -> str:
    seconds = []
    for hour in range(HOURS):
        batch = hour_batch(hour, total)
        began = time.process_time()
        store.add(batch)
        seconds.append(time.process_time() - began)
    first, last = (1000 * np.median(part) for part in (seconds[:100], seconds[-100:]))
    return f"with generation; an add takes {first:.0f} ms of CPU at first and {last:.0f} ms at last"


def compact(store: Store, total: int) -> str:
    store.compact()
    sizes = [path.stat().st_size for path in store.root.rglob("*.parquet")]
    return f"{len(sizes)} files, {sum(sizes) / 1e6:,.0f} MB"


def select_named(store: Store, total: int) -> str:
    ids = pl.Series("id", np.linspace(0, total / EVENTS_PER_REPO / 100, COHORT).astype(np.int64))
    names = ids.to_frame().select(name_of(pl.col("id"))).to_series().to_list()
    return selected(store, Cohort(repo=names))


def select_top(store: Store, total: int) -> str:
    return selected(store, Cohort(top=COHORT))


def selected(store: Store, cohort: Cohort) -> str:
    selection = store.select(cohort, END)
    return f"{selection.repos.height:,} repositories, {selection.events.height:,} events"


def measured(step: Callable[[Store, int], str], root: Path, total: int) -> str:
    began, cpu = time.perf_counter(), time.process_time()
    result = step(Store(Workspace(root)), total)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    gigabytes = peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
    times = f"{time.perf_counter() - began:.1f} | {time.process_time() - cpu:.1f}"
    return f"| {step.__name__} | {times} | {gigabytes:.2f} | {result} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--events", type=int, default=100_000_000)
    parser.add_argument("--folder", type=Path, help="where to put the temporary store")
    options = parser.parse_args()
    print("| Step | Seconds | CPU seconds | Peak GB | Result |\n|---|--:|--:|--:|---|")
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        for step in (add, compact, select_named, select_top):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                row = process.submit(measured, step, Path(folder), options.events).result()
            print(row, flush=True)


if __name__ == "__main__":
    main()
