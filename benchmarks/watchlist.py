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

from models.history.history import History
from models.history.vocabulary import TYPES
from models.simulator.counts.network import CountNetwork, Counts
from models.simulator.counts.sampling import draw_counts
from models.simulator.settings import TrainingSettings
from models.watch.changes import changes, moments
from models.watch.held_out import count_paths, fit_held_out, shortened, window_features
from models.watch.surges import judge
from storage.cohort import Cohort
from storage.store.store import Store
from storage.tables.events import read_events
from storage.workspace import Workspace

DAYS, WINDOWS, PATHS = 16, 24, 100
STAR = TYPES.index("WatchEvent")
PLANTED = (10, 30, 100, 300)
SIZES = {"under 1": (0, 1), "1 to 10": (1, 10), "10 to 100": (10, 100), "over 100": (100, np.inf)}
PLANTS_A_WINDOW = 3

Judged = list[tuple[Counts, np.ndarray]]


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


def windows(
    history: History, end: datetime, network: CountNetwork
) -> Iterator[tuple[Counts, np.ndarray]]:
    """Each window's forecast from its start, and its counts by type."""
    for back in range(WINDOWS, 0, -1):
        past, later = (history.before(end - timedelta(n * DAYS)) for n in (back, back - 1))
        repos = np.flatnonzero(later.birth < past.origin)[past.live]
        start, days = (np.full(len(repos), value) for value in (past.origin, DAYS))
        described, counts = window_features(later, past).with_outcomes(repos, start, days)
        with torch.inference_mode():
            yield network(described), counts.numpy()


def alarm_rates(judged: Judged) -> pl.DataFrame:
    """On what happened, and on counts drawn from the forecast, where every alarm is false."""
    rng = np.random.default_rng(0)
    drawn = [(f, draw_counts(f, 1, rng)[:, 0]) for f, _ in judged for _ in range(10)]
    rows = []
    for name, runs in (("real", judged), ("drawn from the forecast", drawn)):
        tables = [judge(*run) for run in runs]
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
        real = judge(forecast, counts)
        expected, calm = real["latest_expected"].to_numpy(), real["alarm"].is_null().to_numpy()
        for size, (low, high) in SIZES.items():
            fitting = np.flatnonzero(calm & (expected >= low) & (expected < high))
            for repo in rng.permutation(fitting)[:PLANTS_A_WINDOW]:
                for stars in PLANTED:
                    planted = counts.copy()
                    planted[repo, STAR] += stars
                    row = judge(forecast, planted).row(int(repo), named=True)
                    found = (row["alarm"], row["alarm_type"]) == ("surge", TYPES[STAR])
                    rows.append({"events expected": size, "stars": f"+{stars}", "found": found})
    return pl.DataFrame(rows).pivot("stars", values="found", aggregate_function="mean")


def false_changes(history: History, networks: list[CountNetwork]) -> pl.DataFrame:
    """Two trainings and two draws from the same past: whatever changed is noise."""
    features = window_features(history, history)
    both = [
        moments(history, count_paths(network, features, history, DAYS, PATHS, seed), PATHS)
        for seed, network in enumerate(networks)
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
    past, settings = history.before(cut), shortened(TrainingSettings())
    networks = [fit_held_out(past, settings, seed) for seed in range(2)]
    judged = list(windows(history, end, networks[0]))
    show(f"Alarms in {WINDOWS} windows of {DAYS} days from {cut:%Y-%m-%d}", alarm_rates(judged))
    show("Share of planted surges found", detection(judged))
    show("Changes between two seeds", false_changes(history, networks))


if __name__ == "__main__":
    main()
