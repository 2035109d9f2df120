"""Times the commands as a user types them, beside another version of GitEvolve.

    python benchmarks/commands.py EVENTS --repo A/B --repo C/D [--against CHECKOUT] [--only TEXT]

EVENTS is a table of events, and the two repositories are in it. CHECKOUT is a folder with the other
version's source, which runs on the same libraries. The versions take turns, each in a workspace of
its own. No server is running, and nothing is cached unless a row says so.
"""

import argparse
import os
import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from cost import GITEVOLVE, Cost, measure

THIS_VERSION = Path(__file__).parents[1]
CACHED = "the same again, all cached"
TWO_LINES = "repo,type,actor,created_at\na/b,Push,someone,2024-01-01T10:00:00Z\n"
IN_PYTHON = """
import gitevolve
history = gitevolve.load_history(repo={repo!r})
gitevolve.CountFirst().fit(history).sample(history)
"""


def cases(events: Path, one: str, other: str) -> tuple[dict[str, list], dict[str, list]]:
    """Return the command lines that both versions run, and those that only this one does."""
    both = {
        "`ingest` of a two-line file, in a new workspace": ["ingest", "two.csv", "--workspace=new"],
        "`ingest` of it again": ["ingest", "two.csv", "--workspace=new"],
        "`ingest` of the table, in a new workspace": ["ingest", events],
        "`simulate`, one repository": ["simulate", "--repo", one],
        "`simulate`, all": ["simulate"],
        CACHED: ["simulate"],
        "`popularity`, two repositories": ["popularity", "--repo", one, "--repo", other],
        "`popularity`, all": ["popularity"],
        "`status`": ["status"],
        "`export`": ["export", "events.parquet"],
    }
    new = {
        "`check`, all, from the store": [GITEVOLVE, "check"],
        "Python: load, fit and sample one repository": [
            sys.executable,
            "-c",
            IN_PYTHON.format(repo=one),
        ],
    }
    return {name: [GITEVOLVE, *words] for name, words in both.items()}, new


def time_case(name: str, command: list, source: Path, folder: Path) -> Cost:
    """Run one command line in the folder, on the code in `source`."""
    folder.mkdir(exist_ok=True)
    (folder / "two.csv").write_text(TWO_LINES)
    if name != CACHED:
        shutil.rmtree(folder / "gitevolve-workspace/cache", ignore_errors=True)
    os.environ["PYTHONPATH"] = str(source)
    with chdir(folder):
        return measure(*command)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("events", type=Path)
    parser.add_argument("--repo", action="append", required=True)
    parser.add_argument("--against", type=Path)
    parser.add_argument("--only", action="append", default=[], help="a part of a row's name")
    arguments = parser.parse_args()
    both, new = cases(arguments.events.resolve(), *arguments.repo)
    other = arguments.against and arguments.against.resolve()

    print("| Command | Seconds | CPU seconds | GB | Other: seconds | CPU seconds | GB |")
    print("|---|" + "--:|" * 6)
    with tempfile.TemporaryDirectory(prefix="gitevolve-benchmark-") as scratch:
        for name, command in (both | new).items():
            is_needed = "of the table" in name or any(text in name for text in arguments.only)
            if arguments.only and not is_needed:
                continue
            costs = [time_case(name, command, THIS_VERSION, Path(scratch, "this"))]
            if other and name in both:
                costs.append(time_case(name, command, other, Path(scratch, "other")))
            cells = [
                f"{cost.seconds:.1f} | {cost.cpu_seconds:.1f} | {cost.all_processes / 1e9:.1f}"
                for cost in costs
            ]
            print(f"| {name} | {' | '.join([*cells, ' | | '][:2])} |", flush=True)


if __name__ == "__main__":
    main()
