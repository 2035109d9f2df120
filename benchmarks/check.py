"""The time and memory of `gitevolve check`, the first time and a week later.

    python -m benchmarks.check [--repos 300] [--delay 0.1]

The repositories are synthetic. Their numbers of commits are log-normal, with a median of 600 and up
to 30,000. A loopback git server adds a delay to each request, and shares this machine's processors.
Before the second run, a third of the repositories get new commits.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from tests.storage.git.hosting import GitHost, Repo

GITEVOLVE = str(Path(sys.executable).with_name("gitevolve"))
DAY_IN_SECONDS = 86400
COMMITS_A_TAG = 30


def generate(host: GitHost, number: int) -> tuple[Repo, int]:
    """Host one repository, and return it with its number of commits. A quarter have gone quiet."""
    draw = np.random.default_rng(number)
    count = int(np.clip(draw.lognormal(np.log(600), 1.3), 10, 30_000))
    idle = draw.uniform(200, 2000) if draw.random() < 0.25 else draw.uniform(7, 40)
    days_ago = idle + draw.uniform(400, 4000) * np.sort(draw.beta(1.3, 1, count))[::-1]
    seconds = (time.time() - days_ago * DAY_IN_SECONDS).astype(int).tolist()
    authors = [
        "dependabot[bot]" if rank == 3 else f"Author {(number * 7 + rank) % 1500}"
        for rank in draw.zipf(1.7, count).tolist()
    ]
    repo = host.repo(f"synthetic/lib{number}")
    repo.commits(list(zip(seconds, authors, strict=True)), tag_every=COMMITS_A_TAG)
    return repo, count


def measure(command: list[str], folder: Path, environment: dict[str, str]) -> tuple[float, float]:
    """Return a command's seconds, and the peak memory in MB of it and its children together."""
    started, peak = time.perf_counter(), 0
    with psutil.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            used = 0
            for each in [process, *process.children(recursive=True)]:
                with suppress(psutil.Error):
                    used += each.memory_info().rss
            peak = max(peak, used)
            time.sleep(0.2)
    if process.returncode:
        raise SystemExit(f"check ended with status {process.returncode}.")
    return time.perf_counter() - started, peak / 1e6


def main() -> None:
    """Generate the repositories, run `check` twice, and print a line for each run."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repos", type=int, default=300)
    parser.add_argument("--delay", type=float, default=0.1, help="seconds added to each request")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, GitHost(Path(name), options.delay) as host:
        folder = Path(name)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            made = list(pool.map(lambda number: generate(host, number), range(options.repos)))
        print(f"{options.repos:,} repositories, {sum(count for _, count in made):,} commits")
        names = (f"synthetic/lib{number}\n" for number in range(options.repos))
        (folder / "repos.txt").write_text("".join(names))
        ignored = ("PREFECT_", "GITEVOLVE_", "GITHUB_", "GH_")
        environment = {k: v for k, v in os.environ.items() if not k.startswith(ignored)}
        for run in ("first", "second"):
            host.requests.clear()
            command = [GITEVOLVE, "check", "repos.txt", "--out", run]
            seconds, peak = measure(command, folder, environment | host.environment)
            clones = len(list(folder.glob("gitevolve-workspace/clones/*.git")))
            print(
                f"{run} run: {seconds:.1f} s, {peak:,.0f} MB at most, "
                f"{len(host.requests):,} requests, {clones:,} clones"
            )
            for repo, _ in made[::3]:
                repo.commit(int(time.time()) - 2 * DAY_IN_SECONDS)


if __name__ == "__main__":
    main()
