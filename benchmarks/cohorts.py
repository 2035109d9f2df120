"""Scores the count head on cohorts of many sizes, none of which it was pretrained on.

    python benchmarks/cohorts.py DATA [CASE...] [--model adapted --model chronos-2]

DATA holds events/posit.parquet, events/numfocus.csv and corpus/libraries/events.parquet. Only
counts are drawn, so no LSTM is trained; accuracy.py scores whole paths. Chronos-2 needs the
`benchmarks` extra. A case of several cohorts gives the mean of their ratios.
"""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import cache
from pathlib import Path
from typing import Self, get_args

import numpy as np
import polars as pl
from counts import Chronos, peer_paths

import gitevolve
from models.counts.adaptation import fit_counts
from models.counts.settings import CountHead, CountSettings
from models.history.history import History
from models.history.vocabulary import DAY_SECONDS
from models.simulator.interface import Simulator
from models.simulator.paths import Paths
from models.watch.recent_windows import CountsAlone
from storage.cohort import Cohort
from storage.days import midnight
from storage.store.store import Store
from storage.tables.events import read_events
from storage.workspace import Workspace

POSIT, NUMFOCUS = "events/posit.parquet", "events/numfocus.csv"
LIBRARIES = "corpus/libraries/events.parquet"
CHRONOS = "chronos-2"

# From the history before the origin, the numbers of each cohort's repositories.
Cohorts = Callable[[History], list[np.ndarray]]


def whole(past: History) -> list[np.ndarray]:
    return [np.arange(len(past))]


def busiest_alone(past: History) -> list[np.ndarray]:
    """The 20 with the most events before the origin."""
    return list(np.argsort(-np.bincount(past.repo), kind="stable")[:20, None])


def random_cohorts(past: History) -> list[np.ndarray]:
    rng = np.random.default_rng(0)
    return [rng.choice(len(past), 25, replace=False) for _ in range(10)]


@dataclass(frozen=True)
class Case:
    table: str
    origin: date
    cohorts: Cohorts = whole
    windows: int = 12
    days: int = 16


CASES = {
    "posit-2025": Case(POSIT, date(2025, 12, 11)),
    "posit-2023": Case(POSIT, date(2023, 12, 11)),
    "posit-2017": Case(POSIT, date(2017, 12, 11)),
    "posit-90-days": Case(POSIT, date(2025, 12, 11), windows=2, days=90),
    "posit-a-year": Case(POSIT, date(2025, 6, 11), windows=1, days=365),
    "alone": Case(POSIT, date(2023, 12, 11), busiest_alone),
    "cohorts-of-25": Case(POSIT, date(2025, 12, 11), random_cohorts),
    "libraries": Case(LIBRARIES, date(2022, 1, 1)),
    "numfocus": Case(NUMFOCUS, date(2024, 9, 28), windows=4),
}


class Head(Simulator, CountSettings):
    """The default simulator's counts, at uniform times."""

    def fit(self, history: History) -> Self:
        network = fit_counts(history, self.count_head, self.count_weights(), seed=0)
        self._learned = {"counts": CountsAlone(network=network)}
        return self

    def draw(self, history: History, days: int, paths: int, seed: int) -> Iterator[Paths]:
        return self.learned("counts").draw(history, days, paths, seed)


class ChronosCounts(Simulator):
    name: str = CHRONOS

    def draw(self, history: History, days: int, paths: int, seed: int) -> Iterator[Paths]:
        return iter(peer_paths(chronos(days), history, paths))


@cache
def chronos(days: int) -> Chronos:
    return Chronos(None, days, 0)


@cache
def read_history(table: Path) -> History:
    with tempfile.TemporaryDirectory(prefix="gitevolve-benchmark-") as scratch:
        store = Store(Workspace(Path(scratch)))
        store.add(read_events(table))
        found = store.select(Cohort(), end := store.end(Cohort()))
    return History.of(found.repos, found.events, found.coverage, end)


def histories(case: Case, data: Path) -> Iterator[History]:
    """Each cohort's whole history. The one cohort of all also has the repositories born later."""
    history = read_history(data / case.table)
    if case.cohorts is whole:
        yield history
        return
    known = np.flatnonzero(history.birth < midnight(case.origin).timestamp() - DAY_SECONDS)
    for repos in case.cohorts(history.only(known).before(midnight(case.origin))):
        yield history.only(known[repos])


def score(case: Case, data: Path, models: list[Simulator]) -> pl.DataFrame:
    """Return each model's mean count and type ratios, and its coverage."""
    when = {"origin": case.origin, "windows": case.windows, "days": case.days}
    metrics = pl.concat(gitevolve.backtest(each, models, **when) for each in histories(case, data))
    figure = pl.when(metric="cover80").then("value").otherwise("ratio")
    means = metrics.group_by("model", "metric", maintain_order=True).agg(figure.mean())
    wide = means.filter(pl.col("model").is_in([model.name for model in models]))
    return wide.pivot("metric", index="model").select("model", "count_crps", "type_crps", "cover80")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("cases", nargs="*", help=", ".join(CASES))
    parser.add_argument("--model", action="append", choices=[*get_args(CountHead), CHRONOS])
    parser.add_argument("--weights", type=Path, help="by default, the shipped ones")
    arguments = parser.parse_intermixed_args()
    models = [
        ChronosCounts()
        if name == CHRONOS
        else Head(name=name, count_head=name, weights=arguments.weights)
        for name in arguments.model or ["adapted", "pretrained"]
    ]
    print("| Case | Model | Count CRPS | Type CRPS | cover80 |\n|---|---|--:|--:|--:|")
    for name in arguments.cases or CASES:
        for model, count, types, cover in score(CASES[name], arguments.data, models).rows():
            by_type = "" if model == CHRONOS else f"{types:.3f}"
            print(f"| {name} | {model} | {count:.3f} | {by_type} | {cover:.3f} |", flush=True)


if __name__ == "__main__":
    main()
