"""The report of `evaluate`: the verdict, the scores by window, and each repository's record."""

from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from models.evaluation.window import Window
from models.registry import BASELINES
from models.report.skill import standings
from models.simulator.summary import TOTAL, summarise_paths
from tasks.report.page import PageContent, Remarks, write_page
from tasks.report.repo_details import charted_repos, descriptions, details_content
from tasks.runtime.result import Result
from tasks.runtime.stage import stage
from tasks.simulation.files import load_history, load_paths
from tasks.simulation.results import Sampled


@stage(name="report")
def report_evaluation(
    out: Path,
    samples: list[Sampled],
    end: Result,
    scores: list[Result],
    pooled: Result,
    days: int,
    paths: int,
    remarks: Remarks,
) -> None:
    """Write the page. Its charts follow the first model. `end` is the history at the end."""
    models = list(dict.fromkeys(sampled.model for sampled in samples))
    own = [sampled for sampled in samples if sampled.model == models[0]]
    metrics = pl.read_parquet(pooled / "metrics.parquet", glob=False)
    actions = pl.read_parquet(pooled / "action_metrics.parquet", glob=False)
    actions = actions.rename({"quantity": "metric", "crps": "value"})
    losses = pl.read_parquet([score / "losses.parquet" for score in scores], glob=False)
    rival = metrics.filter(metric="count_crps")["best_baseline"][0]

    history, outcomes = load_history(own[0].history, own[0].origin), []
    first_size = len(history)
    for sampled, after in zip(own, [*(s.history for s in own[1:]), end], strict=True):
        window = Window(history, load_history(after, sampled.origin + timedelta(days)))
        forecast = summarise_paths(
            history, map(window.observed, load_paths(sampled.shards)), days, paths
        )
        outcomes.append(_outcomes(window, forecast).with_columns(origin=sampled.origin))
        history = window.later
    records = _records(pl.concat(outcomes), losses, models[0], rival)

    charted = charted_repos(window.past, records["repo"])
    parts = map(window.observed, load_paths(sampled.shards))
    details = details_content(sampled, window.past, charted, forecast, parts, days, paths)
    is_charted = pl.col("repo").is_in(details.data["details"]["repo"].implode())
    records = records.sort(-pl.col("excess"), -pl.col("loss"), maintain_order=True)
    data = {
        "repos": records.with_columns(record=pl.when(is_charted).then("record"))
        .join(descriptions(window.past), on="repo", how="left", maintain_order="left")
        .with_columns(pl.selectors.float().round(6)),
        "happened": _happened(window, charted),
        "origins": [sampled.origin.date() for sampled in own],
        "byWindow": _by_window(losses),
        "rival": rival,
        "baselines": BASELINES,
    }
    shown = {
        "origin": own[0].origin,
        "last": sampled.origin + timedelta(days - 1),
        "windows": len(own),
        "size": records.height,
        "first_size": first_size,
        "rival": rival,
        "standings": {model: standings(metrics, model).to_dicts() for model in models},
        "action_standings": {model: standings(actions, model).to_dicts() for model in models},
        "lost": records.filter(pl.col("excess") > 0)["repo"].to_list(),
        "scored": records["windows"].sum(),
        "inside": records["held"].sum(),
        "scores": _scores(metrics),
        "baselines": BASELINES,
    }
    write_page(out, "evaluate", remarks, details, PageContent(data=data, shown=shown))


def _outcomes(window: Window, forecast: pl.DataFrame) -> pl.DataFrame:
    totals = forecast.filter(type=TOTAL).select("repo", "q10", "q50", "q90")
    actual = np.bincount(window.truth.repo, minlength=len(window.past))
    return totals.with_columns(key=window.past.repos["key"], actual=actual)[window.scored]


def _records(outcomes: pl.DataFrame, losses: pl.DataFrame, model: str, rival: str) -> pl.DataFrame:
    """Return a row for each repository, under its last name, the busiest first."""
    for column, name in (("loss", model), ("rival_loss", rival)):
        own = losses.filter(model=name).select("key", "origin", pl.col("count_crps").alias(column))
        outcomes = outcomes.join(own, on=["key", "origin"], maintain_order="left")
    return (
        outcomes.with_columns(pl.last("repo").over("key"))
        .group_by("repo")
        .agg(
            pl.mean("loss", "rival_loss"),
            events=pl.sum("actual"),
            windows=pl.len(),
            held=pl.col("actual").is_between("q10", "q90").sum(),
            record=pl.struct(pl.col("origin").dt.date(), "q10", "q50", "q90", "actual"),
        )
        .with_columns(excess=(pl.col("loss") - pl.col("rival_loss")).round(2))
        .sort("events", "repo", descending=[True, False])
    )


def _happened(window: Window, repos: np.ndarray) -> pl.DataFrame:
    """Return the real events of the window by day and by type, for those of `repos` it scored."""
    scored = np.intersect1d(repos, window.scored)
    return window.past.repos.select("repo")[scored].with_columns(
        daily=window.actual.by_day[scored], by_type=window.actual.by_type[scored]
    )


def _by_window(losses: pl.DataFrame) -> pl.DataFrame:
    means = losses.group_by("model", pl.col("origin").dt.date(), maintain_order=True)
    return means.agg(pl.mean("count_crps", "cover80").round(4))


def _scores(metrics: pl.DataFrame) -> dict[str, dict[str, Any]]:
    wide = metrics.pivot("model", index="metric", values="value").fill_nan(None)
    return {row.pop("metric"): row for row in wide.to_dicts()}
