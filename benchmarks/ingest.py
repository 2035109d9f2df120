"""Times `ingest` and a filtered `backfill` beside DuckDB doing the same with the same files.

    python benchmarks/ingest.py 2015-01-01-1.json.gz --gigabytes 12

The input is built from one real hour of 2015 or later. Its records are repeated under other ids,
repositories and times, so their sizes and mix are real and none is a duplicate. Each command is
timed whole, in a workspace that has been used once before.
"""

import argparse
import json
import re
import shutil
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl
from cost import GITEVOLVE, Cost, measure
from isal import igzip as gzip

from storage.archive.periods import hour_name
from storage.store.store import Store
from storage.workspace import Workspace

START = datetime(2023, 3, 1, tzinfo=UTC)
COPY, HOUR = "@copy@", "@hour@"

DUCKDB = """
import sys, duckdb
files, out, owner = sys.argv[1:]
columns = {
    "id": "BIGINT", "type": "TEXT", "created_at": "TIMESTAMP", "org": "STRUCT(id BIGINT)",
    "repo": "STRUCT(id BIGINT, name TEXT)", "actor": "STRUCT(id BIGINT, login TEXT)",
    "payload": "STRUCT(action TEXT, ref_type TEXT, pull_request STRUCT(merged BOOLEAN))",
}
duckdb.execute("SET preserve_insertion_order = false; SET enable_progress_bar = false")
events = duckdb.read_json(files, format="newline_delimited", columns=columns)
if owner:
    events = events.filter(f"starts_with(lower(repo.name), '{owner}/')")
events.write_parquet(out)
"""


def template(hour: Path) -> bytes:
    """Return the hour's text, with marks where a copy's number and its hour go."""

    def mark(value: dict[str, Any]) -> dict[str, Any]:
        name = "full_name" if "full_name" in value else "name"
        if isinstance(value.get("id"), int) and "/" in str(value.get(name)):
            value["id"] = f"number:{COPY}{value['id']:010}"
            value[name] += f"-{COPY}"
        return value

    lines = []
    with gzip.open(hour) as file:
        for line in file:
            record = json.loads(line, object_hook=mark)
            record["id"] = f"{COPY}{int(record['id']):012}"
            record["created_at"] = HOUR + record["created_at"][len("2015-01-01T01") :]
            lines.append(json.dumps(record, separators=(",", ":"), ensure_ascii=False) + "\n")
    return re.sub(rf'"number:({COPY}\d+)"', r"\1", "".join(lines)).encode()


def write_hour(text: bytes, folder: Path, copies: int, number: int) -> int:
    hour = START + timedelta(hours=number)
    text = text.replace(HOUR.encode(), f"{hour:%Y-%m-%dT%H}".encode())
    with gzip.open(folder / f"{hour_name(hour)}.json.gz", "wb", compresslevel=3) as file:
        for copy in range(number * copies, (number + 1) * copies):
            file.write(text.replace(COPY.encode(), b"%d" % (copy + 1)))
        return file.tell()


def build(hour: Path, gigabytes: float, hour_megabytes: float, folder: Path) -> int:
    """Write the hours into a new folder, and return their number."""
    text = template(hour)
    copies = max(1, round(hour_megabytes * 1e6 / len(text)))
    hours = max(1, round(gigabytes * 1e9 / (copies * len(text))))
    folder.mkdir()
    with ProcessPoolExecutor() as pool:
        size = sum(pool.map(partial(write_hour, text, folder, copies), range(hours)))
    records = text.count(b"\n") * copies * hours
    print(f"{hours} hours, {size / 1e9:.2f} GB unpacked, {records:,} records\n", flush=True)
    return hours


def compare(task: str, command: tuple[object, ...], owner: str, scratch: Path) -> None:
    """Print a row for the command and one for DuckDB, with the events that each kept."""
    workspace, copy = Workspace(scratch / task), scratch / f"{task}.parquet"
    warm_up = (GITEVOLVE, "ingest", scratch / "one.json.gz", "--workspace", workspace.root)
    measure(*warm_up)
    start_up = measure(*warm_up)
    shutil.rmtree(workspace.store)

    ours = measure(GITEVOLVE, *command, "--workspace", workspace.root)
    theirs = measure(sys.executable, "-c", DUCKDB, scratch / "archive" / "*.json.gz", copy, owner)
    stored = sum(source.events for source in Store(workspace).sources().values())
    print_row(f"gitevolve {task}", ours, theirs, stored)
    print_row("its start-up alone", start_up)
    print_row("DuckDB", theirs, theirs, pl.scan_parquet(copy).select(pl.len()).collect().item())


def print_row(name: str, cost: Cost, duckdb: Cost | None = None, events: int | None = None) -> None:
    speed = f"{duckdb.seconds / cost.seconds:.2f}" if duckdb else ""
    print(
        f"| {name} | {cost.seconds:.1f} | {cost.cpu_seconds:.1f} | {speed} "
        f"| {cost.largest_process / 1e6:,.0f} | {'' if events is None else f'{events:,}'} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hour", type=Path, help="a GH Archive file of 2015 or later")
    parser.add_argument("--gigabytes", type=float, default=12, help="of input, unpacked")
    parser.add_argument("--hour-megabytes", type=float, default=500, help="of one file, unpacked")
    parser.add_argument("--owner", default="apache", help="whom the backfill keeps, in lower case")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="gitevolve-benchmark-") as name:
        scratch, owner = Path(name), arguments.owner
        folder = scratch / "archive"
        hours = build(arguments.hour, arguments.gigabytes, arguments.hour_megabytes, folder)
        with gzip.open(arguments.hour) as file:
            (scratch / "one.json.gz").write_bytes(gzip.compress(file.readline()))
        days = (START.date(), (START + timedelta(hours=hours - 1)).date())
        print("| | Seconds | CPU seconds | Speed beside DuckDB | Largest process, MB | Events |")
        print("|---|--:|--:|--:|--:|--:|")
        compare("ingest", ("ingest", folder), "", scratch)
        backfill = ("backfill", *days, "--source", folder, "--owner", owner)
        compare("backfill", backfill, owner, scratch)


if __name__ == "__main__":
    main()
