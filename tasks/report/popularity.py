"""The report of `popularity`: the stars and forks to expect, and each model's record."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from models.popularity.horizons import BIN_DAYS
from models.popularity.panel import Panel
from models.popularity.protocol import first_scored_bin
from models.popularity.registry import BASELINES
from models.popularity.results import Popularity
from models.popularity.wording import influence_sentence
from tasks.popularity.files import load_counts, load_popularity
from tasks.report.page import MOST_CHARTED, PageContent, Remarks, write_page
from tasks.runtime.result import Result
from tasks.runtime.stage import stage

FEWEST_BINS_SHOWN = 36
LEADERS_SHOWN = 5


@stage(name="report", in_worker=False)
def report_popularity(out: Path, counts: Result, scores: Result, remarks: Remarks) -> None:
    """Write the page. Its table and its answer follow the first model."""
    panel, found = load_counts(counts).panel, load_popularity(scores)
    model, expected = found.models[0], _expected(found)
    repos = _repos(panel, found, expected)
    charted = list(dict.fromkeys([*found.scored_repos, *repos["repo"]]))[:MOST_CHARTED]
    periods = expected["period"].unique(maintain_order=True).to_list()
    backtest = found.forecasts.filter(future=False, step=1).drop_nulls("actual")
    by_repo, by_time = (t.filter(step=1) for t in (found.errors_by_repo, found.errors_by_time))
    data = {
        "repos": repos,
        "periods": periods,
        "details": _series(panel.only(charted), found.forecasts),
        "milestones": found.milestones.filter(model=model),
        "byRepo": _rounded(by_repo.select("signal", "model", "repo", "rmse")),
        "byTime": _rounded(by_time.select("signal", "model", "bin_start", "rmse")),
        "binSums": _sums(backtest, "bin_start"),
        "repoSums": _sums(backtest, "repo"),
        "models": [name for name in found.models if name in found.forecasts["model"]],
        "baselines": BASELINES,
        "signals": panel.signals,
        "origin": found.origin,
        "binDays": BIN_DAYS,
    }
    highest = expected.filter(repo=repos["repo"][0], signal=panel.signals[0])
    shown = {
        "models": found.models,
        "baselines": BASELINES,
        "signals": panel.signals,
        "origin": found.origin,
        "bin_days": BIN_DAYS,
        "scored_from": found.scored_from,
        "size": repos.height,
        "scored": len(found.scored_repos),
        "forecast": expected["repo"].n_unique(),
        "highest": highest.to_dicts(),
        "record": _record(found),
        "verdicts": found.verdicts.to_dicts(),
        "scores": _scores(found, panel.signals),
        "fallbacks": _fallbacks(found),
        "influence": influence_sentence(found.influence),
        "leaders": found.influence.filter("significant").head(LEADERS_SHOWN).to_dicts(),
    }
    write_page(out, "popularity", remarks, PageContent(["popularity_charts.js"], data, shown))


def _expected(found: Popularity) -> pl.DataFrame:
    """Return the first model's future totals or, if it gives none, its next bin."""
    model = found.models[0]
    future = found.totals.filter("future", model=model).with_columns(fallback=False)
    if future.is_empty():
        future = found.forecasts.filter("future", model=model, step=1).with_columns(days=BIN_DAYS)
    figures = pl.col("forecast", "q10", "q90").round().cast(pl.Int64)
    period = pl.format("next {} days", "days").alias("period")
    return future.sort("days", "repo", "signal").select(
        "repo", "signal", "days", period, figures, "fallback"
    )


def _repos(panel: Panel, found: Popularity, expected: pl.DataFrame) -> pl.DataFrame:
    """Return each repository's expectations, the highest first by those of the first signal."""
    lead = pl.col("forecast").filter(pl.col("signal") == panel.signals[0])
    by_repo = expected.group_by("repo").agg(expected=pl.struct(pl.exclude("repo")), lead=lead)
    return (
        pl.DataFrame({"repo": panel.repos})
        .with_columns(scored=pl.col("repo").is_in(found.scored_repos))
        .join(by_repo, on="repo", how="left", maintain_order="left")
        .sort("lead", descending=True, nulls_last=True, maintain_order=True)
        .drop("lead")
    )


def _series(panel: Panel, forecasts: pl.DataFrame) -> pl.DataFrame:
    """Return each signal's last bins, and each model's forecasts by bin, counted from the origin.

    The bins reach back at least as far as the forecasts, so that each has its outcome.
    """
    origin = panel.bin_start(panel.n_bins)
    shown = forecasts.filter(
        pl.col("future") | (pl.col("step") == 1), pl.col("repo").is_in(panel.repos)
    )
    series = shown.group_by("repo", "signal", "model", maintain_order=True).agg(
        ((pl.col("bin_start") - origin).dt.total_days() // BIN_DAYS).alias("bin"),
        pl.col("forecast").cast(pl.Float64).round(1),
        pl.col("q10", "q90").cast(pl.Int64),
        "fallback",
    )
    points = pl.struct("bin", "forecast", "q10", "q90", "fallback")
    by_repo = series.group_by("repo").agg(forecasts=pl.struct("signal", "model", points=points))
    count = max(FEWEST_BINS_SHOWN, panel.n_bins - first_scored_bin(panel))
    bins = np.moveaxis(panel.bins[:, -count:], 1, 2)
    happened = pl.Series(bins.ravel(), nan_to_null=True).cast(pl.Int64).reshape(bins.shape)
    table = pl.DataFrame({"repo": panel.repos, "happened": happened})
    return table.join(by_repo, on="repo", how="left", maintain_order="left")


def _sums(backtest: pl.DataFrame, by: str) -> pl.DataFrame:
    sums = backtest.group_by("signal", "model", by).agg(pl.sum("forecast", "actual"))
    return _rounded(sums.sort("signal", "model", by))


def _rounded(table: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns(pl.selectors.float().round(2))


def _errors(found: Popularity) -> pl.DataFrame:
    """Return every model's scores on totals and on the next bin, as one long table."""
    next_bin = found.metrics.filter(step=1).with_columns(days=BIN_DAYS, is_total=False)
    totals = found.totals_metrics.with_columns(is_total=True)
    return pl.concat([totals, next_bin], how="diagonal_relaxed")


def _record(found: Popularity) -> list[dict[str, Any]]:
    """Return, by signal, how the first model did on its shortest totals or else on the next bin."""
    own = _errors(found).filter(model=found.models[0]).sort(~pl.col("is_total"), "days")
    if own.is_empty():
        return []
    wide = own.pivot("metric", index=["signal", "days", "is_total"], values="value")
    judged_by = pl.when("is_total").then(pl.lit("crps")).otherwise(pl.lit("mae"))
    verdicts = found.verdicts.filter(model=found.models[0])
    return (
        wide.unique("signal", keep="first", maintain_order=True)
        .with_columns(metric=judged_by)
        .join(verdicts, on=["signal", "days", "metric"], how="left")
        .sort("signal", descending=True)
        .to_dicts()
    )


def _scores(found: Popularity, signals: list[str]) -> dict[str, list[dict[str, Any]]]:
    """Return, for each signal that was scored, a row for each horizon and model."""
    errors = _errors(found)
    return {
        signal: rows.pivot("metric", index=["is_total", "days", "model"], values="value")
        .sort("is_total", "days", "mae", "model")
        .to_dicts()
        for signal in signals
        if (rows := errors.filter(signal=signal)).height
    }


def _fallbacks(found: Popularity) -> dict[str, int]:
    """Count, by model, the series for which it gave a baseline's forecast in place of its own."""
    series = found.forecasts.filter("fallback").unique(["model", "repo", "signal"])
    return dict(series["model"].value_counts().sort("model").iter_rows())
