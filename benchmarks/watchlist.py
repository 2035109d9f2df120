"""Measures the watchlist on a table of real events: the rate of alarms, the detection of planted
surges, and false changes. benchmarks/risk.py measures the chance of no development.

    python benchmarks/watchlist.py events.parquet [--skip-days 720]

`--skip-days` leaves out the end of the data, so that settings can be tuned on what came before.
"""

import argparse
import tempfile
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import torch

from models.counts.adaptation import fit_counts
from models.counts.distribution import Counts, draw_counts
from models.counts.network import CountNetwork
from models.counts.settings import CountSettings
from models.history.history import History
from models.history.vocabulary import TYPES
from models.watch.changes import changes, moments
from models.watch.recent_windows import CountsAlone, latest_forecasts
from models.watch.surges import judge, window_tails
from storage.cohort import Cohort
from storage.store.store import Store
from storage.tables.events import read_events
from storage.workspace import Workspace

DAYS, WINDOWS, PATHS = 16, 24, 100
STAR = TYPES.index("WatchEvent")
PLANTED = (10, 30, 100, 300)
SIZES = {"under 1": (0, 1), "1 to 10": (1, 10), "10 to 100": (10, 100), "over 100": (100, np.inf)}
PLANTS_A_WINDOW = 3
WEIGHTS = CountSettings().count_weights()

Judged = list[tuple[Counts, torch.Tensor]]


def show(title: str, table: pl.DataFrame) -> None:
    with pl.Config(
        tbl_formatting="MARKDOWN",
        tbl_hide_column_data_types=True,
        tbl_hide_dataframe_shape=True,
        tbl_rows=-1,
        tbl_cols=-1,
        tbl_width_chars=200,
        float_precision=4,
    ):
        print(f"{title}\n\n{table}\n", flush=True)


def windows(history: History, end: datetime) -> Iterator[tuple[Counts, torch.Tensor]]:
    """Each window's forecast from its start, and its counts. A large cohort's come in parts."""
    network = CountNetwork.pretrained(WEIGHTS)
    for back in reversed(range(WINDOWS)):
        later = history.before(end - timedelta(back * DAYS))
        yield from (part[1:] for part in latest_forecasts(network, later, DAYS))


def draw(forecast: Counts, rng: np.random.Generator) -> torch.Tensor:
    by_type = torch.from_numpy(draw_counts(forecast, 1, rng))
    return by_type[forecast.window, 0, forecast.kind].float()


def alarm_rates(judged: Judged) -> pl.DataFrame:
    """On what happened, and on counts drawn from the forecast, where every alarm is false."""
    rng = np.random.default_rng(0)
    drawn = [(f, draw(f, rng)) for f, _ in judged for _ in range(10)]
    rows = []
    for name, runs in (("real", judged), ("drawn from the forecast", drawn)):
        tables = [judge(window_tails(*run)) for run in runs]
        whole = pl.concat(tables)
        rows.append(
            {
                "counts": name,
                "cases": whole.height,
                **{f"{kind}s": (whole["alarm"] == kind).sum() for kind in ("surge", "drop")},
                "runs": len(tables),
                "runs with an alarm": sum(table["alarm"].count() > 0 for table in tables),
                **{f"p<{10.0**-n}": (whole["surprise"] > n).mean() for n in (2, 3)},
            }
        )
    return pl.DataFrame(rows)


def detection(judged: Judged) -> pl.DataFrame:
    """Stars are added to one repository's real window at a time, and the cohort judged again."""
    rng, rows = np.random.default_rng(0), []
    for forecast, counts in judged:
        real = judge(window_tails(forecast, counts))
        expected, calm = real["latest_expected"].to_numpy(), real["alarm"].is_null().to_numpy()
        for size, (low, high) in SIZES.items():
            fitting = np.flatnonzero(calm & (expected >= low) & (expected < high))
            for repo in rng.permutation(fitting)[:PLANTS_A_WINDOW]:
                for stars in PLANTED:
                    planted = counts + stars * ((forecast.window == repo) & (forecast.kind == STAR))
                    row = judge(window_tails(forecast, planted)).row(int(repo), named=True)
                    found = (row["alarm"], row["alarm_type"]) == ("surge", TYPES[STAR])
                    rows.append({"events expected": size, "stars": f"+{stars}", "found": found})
    return pl.DataFrame(rows).pivot("stars", values="found", aggregate_function="mean")


def false_changes(history: History) -> pl.DataFrame:
    """Two trainings and two draws from the same past: whatever changed is noise."""
    heads = [CountsAlone(network=fit_counts(history, "adapted", WEIGHTS, seed)) for seed in (0, 1)]
    both = [
        moments(history, head.draw(history, DAYS, PATHS, seed), PATHS)
        for seed, head in enumerate(heads)
    ]
    return changes(*both).select(repositories=pl.len(), changed=pl.count("change"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("events", type=Path, help="a table of events")
    parser.add_argument("--skip-days", type=int, default=0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="gitevolve-benchmark-") as scratch:
        store = Store(Workspace(Path(scratch)))
        store.add(read_events(arguments.events))
        end = store.end(Cohort()) - timedelta(arguments.skip_days)
        selection = store.select(Cohort(), end)
    history = History.of(selection.repos, selection.events, selection.coverage, end)
    cut = end - timedelta(WINDOWS * DAYS)
    judged = list(windows(history, end))
    show(f"Alarms in {WINDOWS} windows of {DAYS} days from {cut:%Y-%m-%d}", alarm_rates(judged))
    show("Share of planted surges found", detection(judged))
    show("Changes between two seeds", false_changes(history))


if __name__ == "__main__":
    main()
