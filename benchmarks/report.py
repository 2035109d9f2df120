"""The size of `simulate`'s report for many repositories, and how long Chromium takes over it.

    python benchmarks/report.py [--repos 10000] [--model count-first]

The data is synthetic, and the model is tiny: its accuracy does not change the page.
"""

import argparse
import shutil
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from cost import GITEVOLVE, measure
from playwright.sync_api import Page, sync_playwright

from storage.synthetic.activity import generate

DAYS = 240
EVENTS_A_REPO = 50
REPEATS = 3
TINY = ("--training.epochs", 1, "--training.width", 8, "--paths", 20)


def make_report(folder: Path, repos: int, model: str) -> Path:
    events = generate(repos, DAYS, events=EVENTS_A_REPO * repos)
    events.select("repo", "type", "action", "actor", "created_at").write_parquet(
        folder / "e.parquet"
    )
    measure(GITEVOLVE, "ingest", folder / "e.parquet", "--workspace", folder)
    request = ("--top", repos, "--model", model, *TINY, "--out", folder)
    measure(GITEVOLVE, "simulate", *request, "--workspace", folder)
    return folder / "report.html"


def read(page: Page, report: Path) -> Iterator[str]:
    """Yields the name of each step when it is done."""
    page.goto(report.as_uri())
    page.wait_for_selector("#table .repo")
    yield "opening"
    page.locator("#table").get_by_role("button", name="Events").click()
    yield "sort"
    page.get_by_role("searchbox").fill("a")
    yield "search"
    page.locator("#table .repo").first.click()
    page.wait_for_selector("dialog .js-plotly-plot >> nth=2")
    yield "a repository's charts"


def time_steps(report: Path) -> dict[str, float]:
    seconds: dict[str, list[float]] = {}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(REPEATS):
            with browser.new_page() as page:
                began = time.perf_counter()
                for step in read(page, report):
                    seconds.setdefault(step, []).append(time.perf_counter() - began)
                    began = time.perf_counter()
    return {step: statistics.median(times) for step, times in seconds.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repos", type=int, default=10_000)
    parser.add_argument("--model", default="count-first")
    parser.add_argument("--report", type=Path, help="time this report, and make none")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        report = options.report or make_report(Path(folder), options.repos, options.model)
        print(f"file: {report.stat().st_size / 1e6:.1f} MB")
        for step, seconds in time_steps(report.resolve()).items():
            print(f"{step}: {seconds:.2f} s")


if __name__ == "__main__":
    main()
