"""Fits the weights of the model of actions, and scores its forecasts beside the baselines.

    python benchmarks/actions.py DATA fit
    python benchmarks/actions.py DATA [CASE...]

DATA holds corpus/labs, on which the weights are fitted, and the tables of cohorts.py, whose cases
are scored. Only counts and actions are drawn, since the times of events change none of the figures.
"""

import argparse
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl
from cohorts import CASES, Case, Head, histories
from scipy.optimize import minimize
from scipy.special import betaln, digamma

import gitevolve
from models.actions.past import PastActions, action_numbers
from models.actions.shares import (
    LARGEST_LOG,
    beta_parameters,
    share_features,
    with_modelled_actions,
)
from models.actions.vocabulary import OPENED, SUBJECTS
from models.history.history import History
from models.history.vocabulary import DAY_SECONDS
from models.simulator.paths import Paths
from storage.schema import TIME

HORIZONS = (7, 16, 30, 90, 365)
FIRST_ORIGIN = datetime(2020, 1, 1, tzinfo=UTC)
ORIGINS_APART = timedelta(45)
SHRINKAGE = 3.0


def read_labs(folder: Path, without: str) -> History:
    """Return the corpus's daily counts, but for one column, as a history of events at midnight."""
    columns = pl.selectors.matches("^(issues|prs)_(opened|closed|merged)$").exclude(without)
    name = pl.col("variable").str.split("_").list
    events = (
        pl.read_parquet(folder / "daily.parquet")
        .filter(pl.any_horizontal(columns > 0))
        .unpivot(columns, index=["repo", "day"])
        .filter(pl.col("value") > 0)
        .select(
            key="repo",
            type=name.first().replace({"issues": "IssuesEvent", "prs": "PullRequestEvent"}),
            created_at=pl.col("day").cast(TIME),
            actor=pl.lit(None, pl.String),
            action=name.last().repeat_by("value"),
        )
        .explode("action")
    )
    repos = events.select(pl.col("key").unique().sort()).with_row_index("scope")
    repos = repos.select("key", pl.col("scope").cast(pl.Int64), repo="key")
    coverage = pl.read_parquet(folder / "coverage.parquet").join(repos, on="repo")
    coverage = coverage.filter(pl.col("type").is_in(events["type"].unique().implode())).select(
        "scope",
        "type",
        start=pl.col("first_day").cast(TIME),
        end=pl.col("last_day").cast(TIME) + timedelta(1),
    )
    return History.of(repos, events, coverage, coverage.select(pl.max("end")).item())


def examples(
    history: History, subject: int
) -> Iterator[tuple[pl.DataFrame, np.ndarray, np.ndarray]]:
    """Yield the features, events and openings of the windows that had any event."""
    ours, opens = history.type == SUBJECTS[subject], action_numbers(history.events) == OPENED
    for origin in pl.datetime_range(FIRST_ORIGIN, history.end, ORIGINS_APART, eager=True):
        earlier = history.before(origin)
        past, repos = PastActions.of(earlier), np.flatnonzero(history.birth < earlier.origin)
        for days in HORIZONS:
            end = earlier.origin + days * DAY_SECONDS
            inside = ours & (history.time >= earlier.origin) & (history.time < end)
            events, opened = (
                np.bincount(history.repo[rows], minlength=len(history))[repos]
                for rows in (inside, inside & opens)
            )
            kept = (events > 0) & past.recorded[:, subject].any(axis=1) & (end <= history.origin)
            _, counts, seen = (field[kept, subject] for field in past)
            features = share_features(counts, seen, events[kept], days)
            yield pl.DataFrame(features).cast(float), events[kept], opened[kept]


def fit_weights(features: np.ndarray, events: np.ndarray, opened: np.ndarray) -> np.ndarray:
    """Return one subject's weights, by the beta-binomial likelihood of its openings."""

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        a, b = beta_parameters(features, weights.reshape(2, -1))
        fit = betaln(a + opened, b + events - opened) - betaln(a, b)
        common = digamma(a + b) - digamma(a + b + events)
        by_a = digamma(a + opened) - digamma(a) + common
        by_b = digamma(b + events - opened) - digamma(b) + common
        slopes = np.stack([(by_a - by_b) * a * b / (a + b), by_a * a + by_b * b])
        slopes *= np.abs(weights.reshape(2, -1) @ features) < LARGEST_LOG
        gradient = 2 * SHRINKAGE * weights - (slopes @ features.T).ravel()
        return (SHRINKAGE * weights @ weights - fit.sum()) / len(events), gradient / len(events)

    return minimize(loss, np.zeros(2 * len(features)), jac=True, method="BFGS").x.reshape(2, -1)


def print_weights(labs: Path) -> None:
    """Print the table of models/actions/weights.py."""
    whole, fitted = read_labs(labs, without="nothing"), []
    # Some sources have no event for a pull request that is closed without a merge.
    for subject, sources in enumerate([[whole], [whole, read_labs(labs, without="prs_closed")]]):
        cases = [case for history in sources for case in examples(history, subject)]
        tables, events, opened = zip(*cases, strict=True)
        features = pl.concat(tables)
        weights = fit_weights(features.to_numpy().T, np.hstack(events), np.hstack(opened))
        fitted.append(map(tuple, weights.T.round(3).tolist()))
    for name, *pairs in zip(features.columns, *fitted, strict=True):
        print(f'    "{name}": {tuple(pairs)},')


class CountsAndActions(Head):
    """The default simulator's counts and actions, at uniform times."""

    name: str = "count-first"

    def draw(self, history: History, days: int, paths: int, seed: int) -> Iterator[Paths]:
        past, rng = PastActions.of(history), np.random.default_rng([seed, history.origin, 1])
        for part in super().draw(history, days, paths, seed):
            yield with_modelled_actions(part, past, days, rng)


def score(case: Case, data: Path) -> pl.DataFrame:
    """Return each quantity's CRPS over the best baseline's, and its coverage."""
    when = {"origin": case.origin, "windows": case.windows, "days": case.days}
    model = CountsAndActions()
    metrics = pl.concat(
        gitevolve.backtest(each, [model], actions=True, **when) for each in histories(case, data)
    )
    by_quantity = metrics.filter(model=model.name).group_by("quantity", maintain_order=True)
    return by_quantity.agg(pl.mean("ratio", "cover80"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("cases", nargs="*", help=", ".join(["fit", *CASES]))
    arguments = parser.parse_args()
    if arguments.cases == ["fit"]:
        print_weights(arguments.data / "corpus/labs")
        return
    print("| Case | Quantity | CRPS | cover80 |\n|---|---|--:|--:|")
    for name in arguments.cases or CASES:
        for quantity, ratio, cover in score(CASES[name], arguments.data).rows():
            print(f"| {name} | {quantity} | {ratio:.3f} | {cover:.3f} |", flush=True)


if __name__ == "__main__":
    main()
