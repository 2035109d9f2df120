"""Times each stage of the commands on generated data of several sizes, and records peak memory.

    python benchmarks/scale.py 10000 100000 --busy [--also evaluate] [--also popularity]

A size is a number of repositories, which have about 200 events each over two years. A stage's
seconds run from the start of its first Prefect task to the end of its last, and include any wait
for a free worker. Memory is that of all the command's processes, its Prefect server included.
"""

import argparse
import multiprocessing
import sqlite3
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import numpy as np
import polars as pl
from cost import GITEVOLVE, Cost, measure

from storage.synthetic.activity import START, generate
from storage.synthetic.files import write_archive
from storage.workspace import Workspace
from tasks.simulation.checks import MAX_EVENTS

DAYS = 731
EVENTS_A_REPO = 198  # so that 100,000 stay within the 20 million events that a cohort may have
BUSY_MONTHS, BUSY_EVENTS_A_MONTH = 6, 100_000
MOST_DAYS, MOST_PATHS = 90, 1000
OPTIONAL = {"evaluate": ("--windows", 1), "popularity": ()}


@dataclass(frozen=True)
class Ran:
    cost: Cost
    tasks: pl.DataFrame  # name, stage, and start and end in Unix time

    def stages(self, command: str) -> dict[str, tuple[float, int]]:
        """Seconds and peak bytes, of the whole and then of each stage."""
        rows = {f"**{command}**": (self.cost.seconds, self.cost.all_processes)}
        times, sizes = np.array(list(self.cost.resident.items())).T
        for (stage,), tasks in self.tasks.group_by("stage", maintain_order=True):
            # Memory is sampled, so a brief stage takes the sample that follows it.
            first, last = times[:-1].searchsorted([tasks["start"].min(), tasks["end"].max()])
            seconds = tasks["end"].max() - tasks["start"].min()
            rows[f"{command}: {stage}"] = seconds, sizes[first : last + 1].max()
        return rows


def run(folder: Path, *command: object, refusal: str | None = None) -> Ran:
    workspace = Workspace(folder / "workspace")
    cost = measure(GITEVOLVE, *command, "--workspace", workspace.root, refusal=refusal)
    query = """SELECT name, start_time, end_time FROM task_run
        WHERE flow_run_id = (SELECT id FROM flow_run ORDER BY created DESC) ORDER BY start_time"""
    with closing(sqlite3.connect(workspace.prefect / "prefect.db")) as history:
        rows = pl.DataFrame(
            history.execute(query).fetchall(), ["name", "start", "end"], orient="row"
        )
    tasks = rows.with_columns(
        pl.col("start", "end").str.to_datetime(time_zone="UTC").dt.epoch("us") / 1e6,
        stage=pl.col("name").str.replace_all(r" ([\d-]+|shard)\b", ""),
    )
    return Ran(cost, tasks)


def write_events(repos: int, folder: Path) -> int:
    events = generate(repos, DAYS, events=repos * EVENTS_A_REPO)
    write_archive(events, folder)
    return events.height


def write_busy(table: Path) -> None:
    """Many repositories' events as one's, since a single generated one may fall dormant."""
    days, wanted = 30 * BUSY_MONTHS, BUSY_MONTHS * BUSY_EVENTS_A_MONTH
    events = generate(1000, days, 1, START + timedelta(DAYS - days), wanted)
    rows = events.select("type", "actor", "action", "created_at", repo=pl.lit("synthetic/busy"))
    rows.write_parquet(table)


def refuse(folder: Path, *cohort: object) -> Ran:
    """Nothing is taken from the cache."""
    too_much = ("--days", MOST_DAYS, "--paths", MOST_PATHS, "--force", "all")
    return run(folder, "simulate", *cohort, *too_much, refusal="Lower --paths or --days")


def run_size(repos: int, also: list[str], folder: Path) -> tuple[int, dict[str, Ran]]:
    # In a process of its own, which gives its memory back before anything is measured.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        events = fresh.submit(write_events, repos, folder / "archive").result()
    cohort = ("--sample", repos)  # a large store is not taken whole unless asked
    ran = {"ingest": run(folder, "ingest", folder / "archive")}
    for command in ("simulate", *also):
        ran[command] = run(folder, command, *cohort, *OPTIONAL.get(command, ()))
    if events / DAYS * MOST_DAYS * MOST_PATHS > 1.5 * MAX_EVENTS:
        ran["refusal"] = refuse(folder, *cohort)
    return events, ran


def show_stages(runs: dict[str, dict[str, Ran]]) -> None:
    columns = [
        {row: cells for command, each in ran.items() for row, cells in each.stages(command).items()}
        for ran in runs.values()
    ]
    print("| Stage |", " | ".join(f"Seconds, {size} | GB" for size in runs), "| Growth |")
    print("|---|" + "--:|" * (2 * len(runs) + 1))
    for row in dict.fromkeys(row for column in reversed(columns) for row in column):
        found = [column.get(row) for column in columns]
        cells = [f"{each[0]:.1f} | {each[1] / 1e9:.1f}" if each else " | " for each in found]
        compared = len(found) > 1 and found[0] and found[-1]
        growth = f"{found[-1][0] / found[0][0]:.1f}" if compared else ""
        print(f"| {row} |", " | ".join([*cells, growth]), "|", flush=True)


def show_busy(repos: int, without: Ran, folder: Path) -> None:
    """The first shard has the busiest repositories."""
    write_busy(folder / "busy.parquet")
    run(folder, "ingest", folder / "busy.parquet")
    cohort = ("--sample", repos + 1)
    runs = {"without": without, "with": run(folder, "simulate", *cohort)}
    print(
        f"\n| {repos:,} repositories | Shards | First shard done, s | All others done, s ", end=""
    )
    print("| `simulate`, s | GB |\n|---|--:|--:|--:|--:|--:|")
    for name, ran in runs.items():
        shards = ran.tasks.filter(stage="sample").select(
            done=pl.col("end") - pl.col("start").min(), first=pl.col("name").str.ends_with(" 0")
        )
        first, others = (shards.filter(first=each)["done"].max() for each in (True, False))
        print(
            f"| {name} one of {BUSY_EVENTS_A_MONTH:,} events a month | {shards.height} "
            f"| {first:.1f} | {'' if others is None else f'{others:.1f}'} "
            f"| {ran.cost.seconds:.1f} | {ran.cost.all_processes / 1e9:.1f} |",
            flush=True,
        )
    seconds = refuse(folder, *cohort).cost.seconds
    print(f"\nWith it, {MOST_PATHS:,} paths of {MOST_DAYS} days are refused in {seconds:.1f} s.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="+", help="numbers of repositories")
    parser.add_argument("--also", action="append", choices=OPTIONAL, default=[])
    parser.add_argument(
        "--busy", action="store_true", help="then add one very busy repository to the first size"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="gitevolve-benchmark-") as scratch:
        runs, first = {}, arguments.sizes[0]
        for repos in dict.fromkeys(arguments.sizes):
            events, runs[f"{repos:,}"] = run_size(repos, arguments.also, Path(scratch, str(repos)))
            print(f"{repos:,} repositories have {events:,} synthetic events.\n", flush=True)
        show_stages(runs)
        if arguments.busy:
            show_busy(first, runs[f"{first:,}"]["simulate"], Path(scratch, str(first)))


if __name__ == "__main__":
    main()
