"""Measures how far cohorts of each size gain from training the count head on their own past.

    python benchmarks/adaptation.py DATA

DATA holds events/posit.parquet and corpus/labs. Each cohort tunes the shipped weights before an
origin, and is scored on the 12 windows after it with weights that lie a share of the way from the
shipped to the tuned. No origin is one of those in cohorts.py. The weights saw no window.
"""

import argparse
from collections.abc import Iterator
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
import torch
from cohorts import POSIT, read_history

from models.counts import adaptation
from models.counts.corpus import Corpus
from models.counts.daily import DailyCounts
from models.counts.features import Windows, with_outcomes
from models.counts.learning import approximate_crps
from models.counts.network import CountNetwork
from models.counts.settings import CountSettings
from models.history.vocabulary import N_TYPES
from storage.corpus import read_dataset

WINDOWS, DAYS = 12, 16
SIZES = (1, 1, 5, 25, 3000)
SHARES = (0.25, 0.5, 0.75, 1.0)
WEEKS = (300, 1000, 5000)


def sources(data: Path) -> Iterator[tuple[DailyCounts, int]]:
    """Counts, and an origin in them as a day since 1970."""
    posit = DailyCounts.of(read_history(data / POSIT))
    labs = Corpus.of([read_dataset(data / "corpus/labs")]).counts
    origins = [(posit, date(year, 12, 11)) for year in (2016, 2019, 2021, 2022, 2024)]
    for counts, origin in [*origins, (labs, date(2024, 6, 1))]:
        yield counts, (origin - date(1970, 1, 1)).days


def windows_after(counts: DailyCounts, repos: np.ndarray, origin: int) -> Windows:
    repo, start = repos.repeat(WINDOWS), np.tile(origin + DAYS * np.arange(WINDOWS), len(repos))
    edges = start[:, None] + [-28, 0, DAYS]
    seen = [counts.days_observed(repo, 0 * repo + kind, edges) for kind in range(N_TYPES)]
    types = (np.stack(seen, axis=1) >= 7).all(axis=2)
    kept = types.any(axis=1)
    return Windows(repo[kept], start[kept], np.full(kept.sum(), DAYS), types[kept])


def trials(counts: DailyCounts, origin: int, rng: np.random.Generator) -> Iterator[dict]:
    """One cohort of each size. Like users' own, they favour repositories that are alive."""
    shipped = CountNetwork.pretrained(CountSettings().count_weights())
    everyone = np.arange(len(counts.birth))
    last_year = np.tile([origin - 365, origin], (len(everyone), 1))
    events = sum(
        counts.sums(everyone, 0 * everyone + k, last_year)[:, 0, 0] for k in range(N_TYPES)
    )
    watched = np.isin(everyone, windows_after(counts, everyone, origin).repo)
    chance = np.sqrt(events) * watched
    for size in SIZES:
        size = min(size, np.count_nonzero(chance))
        repos = np.sort(rng.choice(everyone, size, replace=False, p=chance / chance.sum()))
        weeks = adaptation.recent_weeks(counts, np.isin(everyone, repos) * origin, rng)
        sampler = adaptation.ShiftingSampler(counts, weeks, adaptation.VARIED)
        if sampler.is_empty:
            continue
        tuned = adaptation.tuned(shipped, sampler, adaptation.ADAPTING_RATE, adaptation.STEPS, 0)
        inputs, outcomes = with_outcomes(counts, windows_after(counts, repos, origin))
        losses = {}
        for share in (0, *SHARES):
            with torch.inference_mode():
                forecast = adaptation.between(shipped, tuned, share)(inputs)
                losses[share] = approximate_crps(
                    forecast.totals(), forecast.by_window(outcomes)
                ).sum()
        ratios = {str(share): float(losses[share] / losses[0]) for share in SHARES}
        yield {"origin": origin, "repos": size, "weeks": weeks.effective, **ratios}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, help="a CSV file for each cohort's figures")
    arguments, rng = parser.parse_args(), np.random.default_rng(0)
    table = pl.DataFrame(row for each in sources(arguments.data) for row in trials(*each, rng))
    if arguments.out:
        table.write_csv(arguments.out)
    at_least = pl.Series([0, *WEEKS]).gather(np.searchsorted(WEEKS, table["weeks"]))
    means = table.group_by(at_least.alias("weeks from")).agg(
        pl.len().alias("cohorts"), pl.col(*map(str, SHARES)).mean()
    )
    with pl.Config(tbl_formatting="MARKDOWN", tbl_cols=-1, float_precision=3):
        print(means.sort("weeks from"))


if __name__ == "__main__":
    main()
