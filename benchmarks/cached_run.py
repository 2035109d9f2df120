"""The time of a fully cached `gitevolve simulate`, with and without a running server.

    python benchmarks/cached_run.py [--repeats 5]

The data is synthetic, and the model is tiny: neither matters once every stage is cached. To show
whose time it is, a Prefect flow with as many empty tasks runs against the same server.
"""

import argparse
import os
import re
import signal
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from flows.server.process import NO_TELEMETRY
from storage.synthetic.activity import generate
from storage.synthetic.files import write_archive

GITEVOLVE = str(Path(sys.executable).with_name("gitevolve"))
SIMULATE = [GITEVOLVE, "simulate", "--training.epochs", "1", "--training.width", "8"]
EMPTY_FLOW = """
from prefect import flow, task
nothing = task(lambda: None, name="nothing")
flow(lambda: [nothing() for _ in range({tasks})], name="empty")()
"""
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith(("PREFECT_", "GITEVOLVE_"))
} | NO_TELEMETRY


def seconds(command: list[str], folder: Path, **environment: str) -> float:
    start = time.perf_counter()
    ran = subprocess.run(
        command, cwd=folder, env=ENVIRONMENT | environment, capture_output=True, text=True
    )
    if ran.returncode:
        raise SystemExit(ran.stderr)
    return time.perf_counter() - start


def task_states(folder: Path) -> list[str]:
    with closing(sqlite3.connect(folder / "gitevolve-workspace/prefect/prefect.db")) as history:
        return [name for (name,) in history.execute("SELECT state_name FROM task_run")]


@contextmanager
def serving(folder: Path) -> Iterator[str]:
    command = [GITEVOLVE, "serve", "--port", "0"]
    with subprocess.Popen(
        command, cwd=folder, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True
    ) as server:
        assert server.stdout
        try:
            yield next(found[1] for line in server.stdout if (found := re.match("Open (.+)", line)))
        finally:
            server.send_signal(signal.SIGINT)
            server.communicate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    repeats = range(parser.parse_args().repeats)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_archive(generate(repos=50, days=240), folder / "archive")
        seconds([GITEVOLVE, "ingest", "archive"], folder)
        seconds(SIMULATE, folder)
        first = task_states(folder)

        times = {"simulate, no server": [seconds(SIMULATE, folder) for _ in repeats]}
        tasks = (len(task_states(folder)) - len(first)) // len(repeats)
        with serving(folder) as address:
            times["simulate, `serve` running"] = [seconds(SIMULATE, folder) for _ in repeats]
            if task_states(folder).count("Completed") != first.count("Completed"):
                raise SystemExit("A repeated run computed something, so these times mean nothing.")
            empty = [sys.executable, "-c", EMPTY_FLOW.format(tasks=tasks)]
            prefect = {"PREFECT_API_URL": f"{address}/api", "PREFECT_HOME": str(folder / "home")}
            times[f"Prefect alone, {tasks} empty tasks, server running"] = [
                seconds(empty, folder, **prefect) for _ in repeats
            ]
        temporary = {
            "PREFECT_HOME": str(folder / "home"),
            "PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": "300",
        }
        seconds(empty, folder, **temporary)  # The first run migrates its database.
        times[f"Prefect alone, {tasks} empty tasks, its own temporary server"] = [
            seconds(empty, folder, **temporary) for _ in repeats
        ]
        times["--help"] = [seconds([GITEVOLVE, "--help"], folder) for _ in repeats]

    print("| Command | Median (s) | Range (s) |\n|---|--:|--:|")
    for label, values in times.items():
        low, middle, high = min(values), statistics.median(values), max(values)
        print(f"| {label} | {middle:.1f} | {low:.1f} to {high:.1f} |")


if __name__ == "__main__":
    main()
