"""Every model's forecasts together, with their scores."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import polars as pl

from models.popularity.metrics import METRICS, TOTALS_METRICS, bin_errors, scored, totals_errors
from models.popularity.milestones import MILESTONES, with_expected_totals
from models.popularity.panel import FRESH_BINS
from models.popularity.protocol import first_scored_bin
from models.popularity.runs import BinnedCounts, ModelRun
from models.popularity.verdicts import verdicts


@dataclass(frozen=True)
class Popularity:
    """Forecasts of stars and forks. Each frame is the Parquet file of its name in the manual."""

    forecasts: pl.DataFrame
    totals: pl.DataFrame
    milestones: pl.DataFrame
    metrics: pl.DataFrame
    totals_metrics: pl.DataFrame
    verdicts: pl.DataFrame
    errors_by_repo: pl.DataFrame
    errors_by_time: pl.DataFrame
    influence: pl.DataFrame
    choices: list[dict[str, Any]]
    models: list[str]  # in the order asked for, and then the baselines
    origin: date  # the first day of the future
    scored_from: date
    scored_repos: list[str]
    notes: list[str]  # what limits the meaning of the forecasts and scores


def combine_runs(
    counts: BinnedCounts,
    models: list[str],
    runs: Sequence[ModelRun],
    influence: pl.DataFrame,
    seed: int,
) -> Popularity:
    """Join the runs of `models`, which include the baselines, and score them."""

    def joined(table: str) -> list[pl.DataFrame]:
        return [run.tables[table] for run in runs if table in run.tables]

    panel = counts.panel
    forecasts = pl.concat(joined("forecasts")).sort("model", "repo", "signal", "bin_start", "step")
    totals = pl.concat(joined("totals")).sort("model", "repo", "signal", "start", "days")
    errors = scored(forecasts, panel)
    return Popularity(
        forecasts=forecasts,
        totals=with_expected_totals(totals, counts.current),
        milestones=pl.concat([MILESTONES.to_frame(), *joined("milestones")]),
        metrics=bin_errors(errors).unpivot(
            list(METRICS), index=["model", "signal", "step", "bins"], variable_name="metric"
        ),
        totals_metrics=totals_errors(totals).unpivot(
            list(TOTALS_METRICS),
            index=["model", "signal", "days", "windows"],
            variable_name="metric",
        ),
        verdicts=verdicts(forecasts, totals, seed),
        errors_by_repo=bin_errors(errors, "repo"),
        errors_by_time=bin_errors(errors, "bin_start"),
        influence=influence,
        choices=[choice for run in runs for choice in run.choices],
        models=models,
        origin=panel.bin_start(panel.n_bins),
        scored_from=panel.bin_start(first_scored_bin(panel)),
        scored_repos=counts.top,
        notes=[
            *(caveat for run in runs for caveat in run.caveats),
            *counts.notes,
            *_unobserved(counts, errors),
        ],
    )


def _unobserved(counts: BinnedCounts, errors: pl.DataFrame) -> Iterator[str]:
    panel = counts.panel
    partial = np.isnan(panel.only(counts.top).bins[:, first_scored_bin(panel) :]).sum()
    if partial:
        yield f"Bins that were not scored because a day of them is unobserved: {partial:,}."
    ever = np.isfinite(panel.counts).any(axis=1)
    stale = (ever & ~panel.fresh(np.array([panel.n_bins]))[:, 0]).sum(axis=0)
    for signal, count in zip(panel.signals, stale, strict=True):
        if errors.filter(signal=signal).is_empty():
            yield (
                f"{signal.capitalize()} could not be scored: no series has whole bins both before "
                "and among the scored ones."
            )
        if count:
            yield (
                f"Repositories with no future forecast of {signal}, which are mostly unobserved "
                f"in each of the last {FRESH_BINS} bins: {count:,}. `gitevolve fetch` brings "
                "the store up to date."
            )
