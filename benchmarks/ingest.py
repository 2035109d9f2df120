"""Times `gitevolve ingest` beside DuckDB extracting the same fields from the same files.

    python benchmarks/ingest.py 2015-01-01-1.json.gz --gigabytes 16

The input is built from one real hour of 2015 or later. Its records are repeated under other ids,
repositories and times, so their sizes and mix are real and none is a duplicate.
"""

import argparse
import gzip
import json
import re
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from cost import GITEVOLVE, measure

from storage.archive.periods import hour_name
from storage.store.store import Store
from storage.workspace import Workspace

START = datetime(2023, 3, 1, tzinfo=UTC)
COPY, HOUR = "@copy@", "@hour@"

USER = "STRUCT(id BIGINT, login TEXT, type TEXT)"
PROFILE = f"""STRUCT(id BIGINT, full_name TEXT, owner {USER}, description TEXT, language TEXT,
    stargazers_count BIGINT, forks_count BIGINT)"""
EVENT_PAYLOAD = "STRUCT(action TEXT, ref_type TEXT, pull_request STRUCT(merged BOOLEAN))"
WHOLE_PAYLOAD = f"""STRUCT(action TEXT, ref_type TEXT, description TEXT, forkee {PROFILE},
    comment STRUCT("user" {USER}), pull_request STRUCT(merged BOOLEAN,
    head STRUCT(repo {PROFILE}), base STRUCT(repo {PROFILE})))"""
DUCKDB = """
import sys, duckdb
files, payload, out = sys.argv[1:]
columns = {
    "id": "BIGINT", "type": "TEXT", "created_at": "TIMESTAMP", "org": "STRUCT(id BIGINT)",
    "repo": "STRUCT(id BIGINT, name TEXT)", "actor": "STRUCT(id BIGINT, login TEXT)",
    "payload": payload,
}
duckdb.execute("SET preserve_insertion_order = false; SET enable_progress_bar = false")
duckdb.read_json(files, format="newline_delimited", columns=columns).write_parquet(out)
"""


def template(hour: Path) -> bytes:
    """The hour's text, with marks where a copy's number and its hour go."""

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
    with gzip.open(folder / f"{hour_name(hour)}.json.gz", "wb", compresslevel=6) as file:
        for copy in range(number * copies, (number + 1) * copies):
            file.write(text.replace(COPY.encode(), b"%d" % (copy + 1)))
        return file.tell()


def compare(hour: Path, gigabytes: float, hour_megabytes: float, scratch: Path) -> None:
    text, folder = template(hour), scratch / "archive"
    copies = max(1, round(hour_megabytes * 1e6 / len(text)))
    hours = max(1, round(gigabytes * 1e9 / (copies * len(text))))
    folder.mkdir()
    with ProcessPoolExecutor() as pool:
        size = sum(pool.map(partial(write_hour, text, folder, copies), range(hours)))
    records = text.count(b"\n") * copies * hours
    print(f"{hours} hours, {size / 1e9:.2f} GB unpacked, {records:,} records\n", flush=True)

    ingest = (GITEVOLVE, "ingest", "--workspace")
    duckdb = (sys.executable, "-c", DUCKDB, folder / "*.json.gz")
    one_record = scratch / "one.json.gz"
    with gzip.open(hour) as file:
        one_record.write_bytes(gzip.compress(file.readline()))
    start_up = measure(*ingest, scratch / "start-up", one_record)
    costs = {
        "gitevolve ingest": measure(*ingest, scratch / "workspace", folder),
        "DuckDB, same fields": measure(*duckdb, WHOLE_PAYLOAD, scratch / "all.parquet"),
        "DuckDB, no profile facts": measure(*duckdb, EVENT_PAYLOAD, scratch / "events.parquet"),
    }
    print("| | Seconds | CPU seconds | MB/s | Largest process, MB | All processes, MB |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, cost in costs.items():
        print(
            f"| {name} | {cost.seconds:.1f} | {cost.cpu_seconds:.1f} "
            f"| {size / 1e6 / cost.seconds:,.0f} "
            f"| {cost.largest_process / 1e6:,.0f} | {cost.all_processes / 1e6:,.0f} |"
        )
    ours = costs.pop("gitevolve ingest")
    print(f"\nIngesting one record takes {start_up.seconds:.1f} s, which the figures include.")
    for name, cost in costs.items():
        print(f"Speed relative to {name}: {cost.seconds / ours.seconds:.2f}")
    stored = sum(s.events for s in Store(Workspace(scratch / "workspace")).sources().values())
    print(f"Stored {stored:,} of {records:,} records.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hour", type=Path, help="a GH Archive file of 2015 or later")
    parser.add_argument("--gigabytes", type=float, default=16, help="of input, unpacked")
    parser.add_argument("--hour-megabytes", type=float, default=1100, help="of one file, unpacked")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="gitevolve-benchmark-") as scratch:
        compare(arguments.hour, arguments.gigabytes, arguments.hour_megabytes, Path(scratch))


if __name__ == "__main__":
    main()
