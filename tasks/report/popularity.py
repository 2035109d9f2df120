"""The report of `popularity`: the next bins, and each model against what happened."""

from datetime import timedelta
from pathlib import Path

import numpy as np
import polars as pl

from models.popularity.horizons import BIN_DAYS
from models.popularity.panel import Panel
from models.popularity.protocol import first_scored_bin
from models.popularity.registry import BASELINES
from models.popularity.wording import influence_sentence, verdict_sentences
from tasks.popularity.files import load_counts, load_popularity
from tasks.report.page import MOST_PORTRAITS, Remarks, write_page
from tasks.runtime.stage import Result, stage

BINS_SHOWN = 55
FIRST_SHOWN = 5


@stage(name="report", in_worker=False)
def report_popularity(out: Path, counts: Result, scores: Result, remarks: Remarks) -> None:
    """Write the page. Its table and its answer follow the first model."""
    panel, found = load_counts(counts).panel, load_popularity(scores)
    top, forecasts, metrics = found.scored_repos, found.forecasts, found.metrics
    by_repo, by_time = found.errors_by_repo, found.errors_by_time
    models = [model for model in found.models if model in forecasts["model"]]
    repos = _repos(panel, top, forecasts.filter("future", model=models[0], step=1))
    chosen = list(dict.fromkeys([*top, *repos["repo"]]))[:MOST_PORTRAITS]
    backtest = forecasts.filter(future=False, step=1).drop_nulls("actual")
    start = panel.bin_start(panel.n_bins)
    data = {
        "repos": repos,
        "portraits": _portraits(panel.only(chosen), forecasts),
        "byRepo": _rounded(by_repo.filter(step=1).select("signal", "model", "repo", "rmse")),
        "byTime": _rounded(by_time.filter(step=1).select("signal", "model", "bin_start", "rmse")),
        "totals": _sums(backtest, "bin_start"),
        "repoTotals": _sums(backtest, "repo"),
        "models": models,
        "baselines": list(BASELINES),
        "signals": panel.signals,
        "origin": start,
        "binDays": BIN_DAYS,
    }
    signal = panel.signals[0]
    write_page(
        out,
        "popularity",
        [],
        remarks,
        data,
        model=models[0],
        baselines=BASELINES,
        signals=panel.signals,
        origin=start,
        last=start + timedelta(BIN_DAYS - 1),
        bin_days=BIN_DAYS,
        scored_from=panel.bin_start(first_scored_bin(panel)),
        size=repos.height,
        scored=len(top),
        forecast=repos[signal].count(),
        first=repos.drop_nulls(signal).head(FIRST_SHOWN).to_dicts(),
        scores=_scores(metrics, panel.signals),
        verdicts=verdict_sentences(found.verdicts),
        influence=influence_sentence(found.influence),
        leaders=found.influence.filter("significant").head(FIRST_SHOWN).to_dicts(),
    )


def _repos(panel: Panel, top: list[str], future: pl.DataFrame) -> pl.DataFrame:
    table = pl.DataFrame({"repo": panel.repos}).with_columns(scored=pl.col("repo").is_in(top))
    for number, signal in enumerate(panel.signals):
        names = {"forecast": signal, "q10": f"{signal}_q10", "q90": f"{signal}_q90"}
        own = future.filter(signal=signal).select("repo", *names).rename(names)
        last = pl.Series(f"{signal}_last", panel.bins[:, -1, number], nan_to_null=True)
        table = table.with_columns(last).join(own, on="repo", how="left", maintain_order="left")
    ranked = table.sort(panel.signals[0], descending=True, nulls_last=True, maintain_order=True)
    return ranked.with_columns(pl.selectors.float().round().cast(pl.Int64))


def _portraits(panel: Panel, forecasts: pl.DataFrame) -> pl.DataFrame:
    """Each signal's last bins, and each model's forecasts by bin, counted from the origin."""
    origin = panel.bin_start(panel.n_bins)
    shown = forecasts.filter(
        pl.col("future") | (pl.col("step") == 1), pl.col("repo").is_in(panel.repos)
    )
    series = shown.group_by("repo", "signal", "model", maintain_order=True).agg(
        ((pl.col("bin_start") - origin).dt.total_days() // BIN_DAYS).alias("bins"),
        pl.col("forecast").cast(pl.Float64).round(1),
        pl.col("q10", "q90").cast(pl.Int64),
    )
    by_repo = series.group_by("repo").agg(forecasts=pl.struct(pl.exclude("repo")))
    bins = np.moveaxis(panel.bins[:, -BINS_SHOWN:], 1, 2)
    happened = pl.Series(bins.ravel(), nan_to_null=True).cast(pl.Int64).reshape(bins.shape)
    table = pl.DataFrame({"repo": panel.repos, "happened": happened})
    return table.join(by_repo, on="repo", how="left", maintain_order="left")


def _sums(backtest: pl.DataFrame, by: str) -> pl.DataFrame:
    sums = backtest.group_by("signal", "model", by).agg(pl.sum("forecast", "actual"))
    return _rounded(sums.sort("signal", "model", by))


def _rounded(table: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns(pl.selectors.float().round(2))


def _scores(metrics: pl.DataFrame, signals: list[str]) -> dict[str, list[dict[str, object]]]:
    """For each signal that was scored, a row for each model, the lowest mean error first."""
    next_bin = metrics.filter(step=1)
    return {
        signal: rows.pivot("metric", index="model", values="value").sort("mae", "model").to_dicts()
        for signal in signals
        if (rows := next_bin.filter(signal=signal)).height
    }
