"""The last stage: every model's forecasts in one file, their scores, and what to tell the user."""

import json
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

import numpy as np
import polars as pl

from models.popularity.baselines import BASELINES
from models.popularity.metrics import METRICS, scored, summarise
from models.popularity.panel import BIN_DAYS, FRESH_BINS, Panel
from models.popularity.protocol import first_scored_bin
from tasks.popularity.files import load_panel, save_outcome
from tasks.runtime.outcome import Table
from tasks.runtime.stage import Result, stage

FILES = [
    "forecasts.parquet",
    "metrics.parquet",
    "errors_by_repo.parquet",
    "errors_by_time.parquet",
    "choices.json",
]
REPOS_SHOWN = 10


@stage(name="score popularity", in_worker=False)
def score_popularity(out: Path, counts: Result, runs: list[Result]) -> None:
    """The future that is shown is that of the first run's model."""
    panel, top = load_panel(counts)
    parts = [pl.read_parquet(run / "forecasts.parquet", glob=False) for run in runs]
    forecasts = pl.concat(parts)
    leading = forecasts["model"][0] if forecasts.height else ""
    forecasts = forecasts.sort("model", "repo", "signal", "bin_start", "step")
    errors = scored(forecasts, panel)
    totals = summarise(errors)

    forecasts.write_parquet(out / "forecasts.parquet")
    totals.unpivot(
        list(METRICS), index=["model", "signal", "step", "bins"], variable_name="metric"
    ).write_parquet(out / "metrics.parquet")
    summarise(errors, "repo").write_parquet(out / "errors_by_repo.parquet")
    summarise(errors, "bin_start").write_parquet(out / "errors_by_time.parquet")
    choices = [row for run in runs for row in json.loads((run / "choices.json").read_bytes())]
    (out / "choices.json").write_text(json.dumps(choices, indent=1))

    next_bin = totals.filter(step=1).sort(pl.col("signal") != "stars", "mae", "model")
    title = (
        f"Errors for the next bin, in the top {len(top):,} of {len(panel.repos):,} repositories, "
        f"from {panel.bin_start(first_scored_bin(panel))}"
    )
    tables = [
        Table(title, next_bin.drop("step").to_dicts()),
        _future_table(forecasts, leading, panel),
    ]
    notes = [*_verdicts(next_bin, panel), *_fallbacks(forecasts), *_unobserved(panel, top)]
    save_outcome(out, notes, tables)


def _future_table(forecasts: pl.DataFrame, model: str, panel: Panel) -> Table:
    rows: dict[str, dict[str, object]] = {}
    future = forecasts.filter("future", model=model, step=1)
    by_size = future.sort(pl.col("signal") != "stars", -pl.col("forecast"), "repo")
    for row in by_size.iter_rows(named=True):
        rows.setdefault(row["repo"], {"repo": row["repo"]}).update(
            {
                row["signal"]: round(row["forecast"]),
                f"{row['signal']}, 80%": f"{row['q10']:,.0f} to {row['q90']:,.0f}",
            }
        )
    first = panel.bin_start(panel.n_bins)
    title = f"{first} to {first + timedelta(BIN_DAYS - 1)}, by {model}"
    return Table(f"The highest forecasts for {title}", list(rows.values())[:REPOS_SHOWN])


def _verdicts(next_bin: pl.DataFrame, panel: Panel) -> Iterator[str]:
    is_baseline = pl.col("model").is_in(list(BASELINES))
    for signal in panel.signals:
        scores = next_bin.filter(signal=signal)
        if scores.is_empty():
            yield (
                f"{signal.capitalize()} could not be scored: no series has whole bins both before "
                "and among the scored ones."
            )
            continue
        for metric in ("mae", "rmse"):
            ranked = scores.sort(metric, ~is_baseline, "model")
            best = ranked["model"][0]
            subject = f"{signal.capitalize()}, {metric.upper()}"
            baseline = ranked.filter(is_baseline).row(0, named=True)
            beaten = ranked.filter(~is_baseline, pl.col(metric) >= baseline[metric])["model"]
            if best in BASELINES:
                yield f"{subject}: a baseline won ({best})."
            elif len(beaten):
                losers = " and ".join(beaten)
                yield f"{subject}: {best} won; a baseline ({baseline['model']}) beat {losers}."
            else:
                yield f"{subject}: {best} won."


def _fallbacks(forecasts: pl.DataFrame) -> Iterator[str]:
    series = forecasts.filter("fallback").unique(["model", "repo", "signal"])
    for model, count in series["model"].value_counts().sort("model").iter_rows():
        yield (
            f"{model} could not fit {count:,} series (too short, constant or unstable), and gives "
            "median5's forecast for them: see the column `fallback`."
        )


def _unobserved(panel: Panel, top: list[str]) -> Iterator[str]:
    partial = np.isnan(panel.only(top).bins[:, first_scored_bin(panel) :]).sum()
    if partial:
        yield f"Bins that were not scored because a day of them is unobserved: {partial:,}."
    ever = np.isfinite(panel.counts).any(axis=1)
    stale = (ever & ~panel.fresh(np.array([panel.n_bins]))[:, 0]).sum(axis=0)
    for signal, count in zip(panel.signals, stale, strict=True):
        if count:
            yield (
                f"Repositories with no future forecast of {signal}, which are mostly unobserved "
                f"in each of the last {FRESH_BINS} bins: {count:,}. `gitevolve fetch` brings "
                "the store up to date."
            )
