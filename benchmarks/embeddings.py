"""Measures what embeddings are good for: finding similar repositories, and forecasting new ones.

    python benchmarks/embeddings.py DATA similar
    python benchmarks/embeddings.py DATA first-month

DATA holds events/posit.parquet and events/posit-repos.csv. The subjects in topics.toml are
model-labelled.
"""

import argparse
import tomllib
import zlib
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import polars as pl
import torch
from cohorts import POSIT, read_history

from models.counts.daily import DailyCounts
from models.counts.distribution import draw_counts
from models.counts.features import Windows, with_outcomes
from models.counts.network import CountNetwork
from models.counts.settings import CountSettings
from models.evaluation.comparison import difference_interval
from models.evaluation.metrics import crps
from models.history.history import History
from models.history.vocabulary import DAY_SECONDS
from models.report.similar import WEIGHTS, most_similar, people_vectors
from models.repos.embeddings import fit_embeddings
from models.repos.settings import GraphSettings

EXAMPLE = "rstudio/gt"
NEWCOMERS_FROM = datetime(2024, 1, 1, tzinfo=UTC)
METHODS = {
    "embeddings alone": dict.fromkeys(WEIGHTS, 0.0) | {"embedding": 1.0},
    "names and descriptions": WEIGHTS | {"people": 0.0, "embedding": 0.0},
    "people": dict.fromkeys(WEIGHTS, 0.0) | {"people": 1.0},
    "all but embeddings": WEIGHTS | {"embedding": 0.0},
    "all": WEIGHTS,
}

AGES_DAYS = (7, 14, 21, 28)
DAYS, PATHS = 16, 200
SCORED_YEARS, FIRST_YEAR = range(2020, 2027), 2014
STRENGTHS = np.linspace(-0.3, 0.6, 10)


def neighbours(history: History) -> dict[str, np.ndarray]:
    """Return each method's five nearest repositories."""
    vectors, repos = fit_embeddings(history, GraphSettings(), 0).vectors, np.arange(len(history))
    return {name: most_similar(history, repos, vectors, each) for name, each in METHODS.items()}


def same_subject(history: History) -> tuple[np.ndarray, np.ndarray]:
    """Return which pairs share a subject, and which repositories are scored.

    The weights were chosen on the labelled repositories whose names have an even checksum.
    """
    subjects = tomllib.loads(Path(__file__).with_name("topics.toml").read_text()).values()
    names = history.repos["repo"]
    labels = np.array([[n.split("/")[1] in each.split() for each in subjects] for n in names])
    odd = np.array([zlib.crc32(name.encode()) % 2 == 1 for name in names])
    return labels @ labels.T, labels.any(axis=1) & odd


def same_newcomers(history: History, past: History) -> tuple[np.ndarray, np.ndarray]:
    """Return which pairs of `past` shared a person who came later, and which had any such."""
    known = past.events["actor"].drop_nulls().unique().implode()
    later = history.events.filter(~pl.col("actor").is_in(known))
    people = people_vectors(later, np.flatnonzero(history.birth < past.origin))
    shared = ((people @ people.T).toarray() > 0) & ~np.eye(len(past), dtype=bool)
    return shared, shared.any(axis=1)


def print_similar(history: History) -> None:
    """Print the share of each method's neighbours that each measure agrees with."""
    past = history.before(NEWCOMERS_FROM)
    found, names = neighbours(history), history.repos["repo"]
    for title, nearest, (right, scored) in (
        ("Share a subject", found, same_subject(history)),
        ("Share a later newcomer", neighbours(past), same_newcomers(history, past)),
    ):
        print(f"{title}, of {scored.sum()} repositories: {right[scored].mean():.3f} by chance")
        for method, rows in nearest.items():
            print(f"  {method}: {np.take_along_axis(right, rows, 1)[scored].mean():.3f}")
    for method, rows in found.items():
        print(f"{EXAMPLE} by {method}: {', '.join(names.gather(rows[names.index_of(EXAMPLE)]))}")


def first_months(history: History) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the head's counts [repos, ages, paths] after each early age, the truth and the end."""
    daily, born = DailyCounts.of(history), history.birth // DAY_SECONDS
    network = CountNetwork.pretrained(CountSettings().count_weights())
    drawn = np.zeros((len(history), len(AGES_DAYS), PATHS))
    real, rng = np.full(drawn.shape[:2], np.nan), np.random.default_rng(0)
    for column, age in enumerate(AGES_DAYS):
        start = born + 1 + age
        types = history.known_types(np.arange(len(history)), start * DAY_SECONDS)
        repos = np.flatnonzero(types.any(axis=1) & ((start + DAYS) * DAY_SECONDS <= history.origin))
        windows = Windows(repos, start[repos], np.full_like(repos, DAYS), types[repos])
        inputs, counts = with_outcomes(daily, windows)
        with torch.inference_mode():
            forecast = network(inputs)
        drawn[repos, column] = draw_counts(forecast, PATHS, rng).sum(axis=2)
        real[repos, column] = forecast.by_window(counts).numpy()
    return drawn, real, (born + 1 + AGES_DAYS[-1] + DAYS) * DAY_SECONDS


def hints(history: History, errors: np.ndarray, ended: np.ndarray) -> Iterator[dict[str, float]]:
    """Yield, for each new repository, the head's mean error in the first months of its neighbours.

    All that is read, the embeddings' training too, is from before the repository's first forecast.
    """
    fitted = {}
    for repo, birth in enumerate(history.birth):
        year = datetime.fromtimestamp(birth, UTC).year
        if year < FIRST_YEAR or np.isnan(errors[repo]):
            continue
        if year not in fitted:
            earlier = history.before(datetime(year, 1, 1, tzinfo=UTC))
            fitted[year] = fit_embeddings(earlier, GraphSettings(), 0)
        now = (birth // DAY_SECONDS + 1 + AGES_DAYS[0]) * DAY_SECONDS
        vectors = fitted[year].of(history.before(datetime.fromtimestamp(now, UTC)))
        born = np.flatnonzero(history.birth < now)
        done = np.flatnonzero((ended[born] <= now) & ~np.isnan(errors[born]))
        nearest = done[np.argsort(-vectors[done] @ vectors[born.searchsorted(repo)])[:10]]
        yield {
            "repo": repo,
            "year": year,
            "ten nearest": errors[born[nearest]].mean(),
            "all earlier": errors[born[done]].mean(),
        }


def print_first_month(history: History) -> None:
    """Print the CRPS with each hint, over the head's alone. Earlier years set a hint's strength."""
    drawn, real, ended = first_months(history)
    errors = (np.log1p(real) - np.log1p(drawn).mean(axis=2)).mean(axis=1)
    table = pl.DataFrame(hints(history, errors, ended))
    repos, year = table["repo"].to_numpy(), table["year"].to_numpy()
    drawn, real, scored = drawn[repos], real[repos], np.isin(year, SCORED_YEARS)
    alone = crps(drawn, real).sum(axis=1)[scored]
    print(f"{scored.sum()} repositories; the head's CRPS is {alone.mean() / len(AGES_DAYS):.3f}")
    for name in ("ten nearest", "all earlier"):
        hint = table[name].to_numpy()
        scales = np.exp(STRENGTHS[:, None] * hint)[..., None, None]
        losses = np.stack([crps((drawn * scale).round(), real).sum(axis=1) for scale in scales])
        chosen = [losses[:, year < each].sum(axis=1).argmin() for each in year[scored]]
        hinted = losses[chosen, np.flatnonzero(scored)]
        ends = difference_interval((hinted - alone)[:, None], np.ones(len(alone)), 0)[:, 0]
        low, high = 1 + ends / alone.mean()
        correlation = np.corrcoef(hint[scored], errors[repos][scored])[0, 1]
        print(
            f"{name}: {hinted.sum() / alone.sum():.3f} ({low:.3f} to {high:.3f}); "
            f"correlation with the repository's own error {correlation:.2f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("question", choices=["similar", "first-month"])
    arguments = parser.parse_args()
    history = read_history(arguments.data / POSIT)
    facts = pl.read_csv(arguments.data / "events/posit-repos.csv")
    history = replace(history, repos=history.repos.update(facts, on="repo"))
    (print_similar if arguments.question == "similar" else print_first_month)(history)


if __name__ == "__main__":
    main()
