"""Writes the watchlist of real repositories from earlier origins, for an outside scorer.

    python benchmarks/risk.py SOURCE OUT --first 2019-01-01 --last 2023-01-01

SOURCE is a table of events, or a corpus folder with events.parquet and coverage.parquet. Origins
are six months apart. The stages of `check` are called as plain functions, on the store as
it was before each origin. The backtest of the last origin is printed.
"""

import argparse
import inspect
import tempfile
from collections.abc import Callable
from datetime import date, datetime
from pathlib import Path

import polars as pl
from matplotlib.figure import Figure

from models.pretrained.weights import WeightsFiles
from models.watch.names import WEIGHTS
from storage.cohort import Cohort
from storage.days import midnight
from storage.store.store import Store
from storage.tables.events import read_events
from storage.tables.options import TableOptions
from storage.workspace import Workspace
from tasks.history import save_selection
from tasks.runtime.result import Result
from tasks.watch.development import forecast_development
from tasks.watch.listing import MissingAndArchived, write_watchlist
from tasks.watch.results import Watched, read_table


def watchlist(store: Store, origin: datetime, weights: Path | None, scratch: Path) -> Watched:
    def run(name: str, write: Callable[..., None], *arguments: object) -> Result:
        (out := scratch / f"{origin:%Y-%m-%d}-{name}").mkdir()
        inspect.unwrap(write)(out, *arguments)
        return Result.of(out)

    history = run("history", lambda out: save_selection(store.select(Cohort(), origin), out))
    files = WeightsFiles.find(WEIGHTS, weights)
    development = run("development", forecast_development, history, origin, files, 0)
    others = MissingAndArchived([], {})
    listed = run("watchlist", write_watchlist, history, origin, development, others)
    return Watched(listed, development)


def ingest(store: Store, source: Path) -> None:
    if source.is_dir():
        options = TableOptions(coverage=source / "coverage.parquet")
        store.add(read_events(source / "events.parquet", options=options))
    else:
        store.add(read_events(source))


def plot(bins: pl.DataFrame, path: Path) -> None:
    figure = Figure(figsize=(5, 5), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], "--", color="grey", linewidth=1, label="Perfect")
    axes.plot(bins["forecast"], bins["observed"], "o-", label="Watchlist (cases in the bin)")
    for x, y, scored in bins.select("forecast", "observed", "scored").rows():
        axes.annotate(f"{scored:,}", (x, y), (-6, 6), textcoords="offset points", ha="right")
    axes.set_xlim(-0.1, 1.05)
    axes.set_xlabel("Chance given of no development in a year")
    axes.set_ylabel("Share that had none")
    axes.legend(loc="lower right", frameon=False)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("out", type=Path, help="the folder for the watchlists")
    parser.add_argument("--first", type=date.fromisoformat, required=True)
    parser.add_argument("--last", type=date.fromisoformat, required=True)
    parser.add_argument("--weights", type=Path, help="a folder that `gitevolve pretrain` wrote")
    parser.add_argument("--plot", type=Path, help="where to draw the last backtest's reliability")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="gitevolve-benchmark-") as scratch:
        store = Store(Workspace(Path(scratch)))
        ingest(store, arguments.source)
        for day in pl.date_range(arguments.first, arguments.last, "6mo", eager=True):
            watched = watchlist(store, midnight(day), arguments.weights, Path(scratch))
            watched.rows.write_parquet(arguments.out / f"watchlist-{day}.parquet")
        print(watched.track_record, *watched.caveats, sep="\n")
        print(watched.skill.select("target", "model", "value", "ratio", "scored").write_csv())
        if arguments.plot:
            plot(read_table(watched.development, "reliability_year"), arguments.plot)


if __name__ == "__main__":
    main()
