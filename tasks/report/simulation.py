"""The report of `simulate`: the watchlist, how far to trust it, and each repository's forecast."""

from datetime import timedelta
from pathlib import Path
from typing import Any

import polars as pl

from models.registry import BASELINES
from models.report.skill import standings
from models.simulator.summary import TOTAL
from models.watch.names import TYPE_WORDS
from models.wording import counted
from tasks.report.glossary import SCORES
from tasks.report.page import PageContent, Remarks, write_page
from tasks.report.repo_details import charted_repos, descriptions, details_content
from tasks.report.watchlist import COLUMNS, development_content, watchlist_content
from tasks.report.wording import mean, percent
from tasks.runtime.result import Result
from tasks.runtime.stage import stage
from tasks.simulation.files import load_history, load_paths, profiled_bots
from tasks.simulation.results import Sampled
from tasks.watch.results import Watched, read_sentences, read_table

_COUNT_COLUMNS = ["alarm", "surprise", "change", "mean", "q10", "q50", "q90"]


@stage(name="report")
def report_simulation(
    out: Path,
    sampled: Sampled,
    summary: Result,
    watched: Watched,
    days: int,
    paths: int,
    remarks: Remarks,
) -> None:
    """Write the page of a simulation and its watchlist."""
    history = load_history(sampled.history, sampled.origin)
    forecast, listed = read_table(summary, "forecast"), watched.rows
    totals = forecast.filter(type=TOTAL).select("repo", "p_quiet", "baseline")
    news = [_news(row, days) for row in listed.iter_rows(named=True)]
    repos = (
        listed.select(*COLUMNS, *_COUNT_COLUMNS, news=pl.Series(news, dtype=pl.String))
        .join(totals, on="repo", how="left", maintain_order="left")
        .join(descriptions(history), on="repo", how="left", maintain_order="left")
        .with_columns(pl.selectors.float().round(4))
    )
    charted = charted_repos(
        history, listed.sort(pl.col("attention").is_null(), -pl.col("mean"))["repo"]
    )
    skill = watched.skill.filter(target="counts")
    shown = {
        "origin": sampled.origin,
        "last": sampled.origin + timedelta(days - 1),
        "expected": repos["mean"].sum(),
        "alarms": repos.drop_nulls("alarm").sort(-pl.col("surprise"), "repo").to_dicts(),
        "count_scores": standings(skill, sampled.model).to_dicts(),
        "held": skill.filter(model=sampled.model, metric="cover80")["value"].first(),
        "overlap": read_sentences(watched.counts, "overlap") if watched.counts else [],
        "baselines": BASELINES,
    }
    write_page(
        out,
        "simulate",
        remarks,
        watchlist_content(repos.to_dicts()),
        development_content(watched, history, profiled_bots(sampled.history)),
        details_content(
            sampled, history, charted, forecast, load_paths(sampled.shards), days, paths
        ),
        PageContent(
            data={"actions": _actions(summary, history.repos["repo"][charted])}, shown=shown
        ),
    )


def _actions(summary: Result, repos: pl.Series) -> pl.DataFrame:
    """Return what will be opened, closed and merged, for those of `repos` where anything may be."""
    subjects = {name: score.subject for name, score in SCORES.items()}
    figures = pl.struct(pl.col("quantity").replace(subjects), "q10", "q50", "q90")
    return (
        read_table(summary, "actions")
        .filter(pl.col("repo").is_in(repos.implode()), (pl.max("q90") > 0).over("repo"))
        .group_by("repo", maintain_order=True)
        .agg(quantities=figures)
    )


def _news(row: dict[str, Any], days: int) -> str | None:
    """Return the evidence for a row's surge, drop or changed forecast, if it has one."""
    sentences = []
    if row["alarm"]:
        sentences.append(
            f"{TYPE_WORDS[row['alarm_type']].capitalize()}: {row['alarm_events']:,} in the last "
            f"{counted(days, 'day')}, against {mean(row['alarm_expected'])} expected."
        )
    if row["alarm"] == "surge" and row["first_time_share"] is not None:
        sentences.append(f"{percent(row['first_time_share'])} of the accounts were new to it.")
    if row["change"]:
        sentences.append(
            f"The forecast's average went from {mean(row['previous_mean'])} events to "
            f"{mean(row['mean'])}."
        )
    return " ".join(sentences) or None
