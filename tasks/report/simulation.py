"""The report of `simulate`: the watchlist, how far to trust it, and each repository's forecast."""

from datetime import timedelta
from pathlib import Path

import polars as pl

from models.report.skill import standings
from models.simulator.outlook import TOTAL
from models.watch.names import MODEL, STATES
from tasks.report.page import Remarks, write_page
from tasks.report.portraits import facts, portrait_data, portrayed
from tasks.runtime.stage import Result, stage
from tasks.simulation.files import load_history, load_paths
from tasks.simulation.results import Sampled
from tasks.simulation.survey import survey_notes
from tasks.watch.results import Watched, read_table

FIRST_SHOWN = 8
GAPS_SHOWN = 8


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
    history = load_history(sampled.selected, sampled.origin)
    forecast = read_table(summary, "forecast")
    skill, reliability, gaps = (
        read_table(watched.trust, name) for name in ("skill", "reliability", "gaps")
    )
    totals = forecast.filter(type=TOTAL).select("repo", "p_quiet", "baseline")
    repos = (
        read_table(watched.watchlist, "watchlist")
        .join(totals, on="repo", how="left", maintain_order="left")
        .join(facts(history), on="repo", how="left", maintain_order="left")
        .drop("origin", "days", "previous_origin")
    )
    flagged = repos.drop_nulls("attention")
    others = repos.filter(pl.col("attention").is_null())
    repos = pl.concat([flagged, others.sort("mean", descending=True, nulls_last=True)])

    chosen, parts = portrayed(history, repos["repo"]), load_paths(sampled.shards)
    data = portrait_data(sampled, history, chosen, forecast, parts, days, paths)
    data |= {"repos": repos.with_columns(pl.selectors.float().round(3)), "states": STATES}
    counts = skill.filter(target="counts")
    write_page(
        out,
        "simulate",
        ["portrait.js"],
        remarks,
        data | {"reliability": reliability},
        model=sampled.model,
        origin=sampled.origin,
        last=sampled.origin + timedelta(days - 1),
        days=days,
        futures=data["futures"],
        size=repos.height,
        tally=_tally(repos),
        first=flagged.head(FIRST_SHOWN).to_dicts(),
        states=STATES,
        state_counts=dict(repos["state"].value_counts().iter_rows()),
        standings=standings(counts, sampled.model).to_dicts(),
        held=counts.filter(model=sampled.model, metric="cover80")["value"].first(),
        development=standings(skill.filter(target="development"), MODEL).to_dicts(),
        gaps=gaps.head(GAPS_SHOWN)
        .with_columns(last=pl.col("end") - timedelta(seconds=1))
        .to_dicts(),
        gap_count=gaps.height,
        answers=survey_notes(watched.watchlist),
        verdicts=survey_notes(watched.trust),
    )


def _tally(repos: pl.DataFrame) -> dict[str, float]:
    return repos.select(
        flagged=pl.count("attention"),
        forecast=pl.count("mean"),
        expected=pl.sum("mean").round().cast(pl.Int64),
        judged=pl.count("surprise"),
        surges=(pl.col("alarm") == "surge").sum(),
        drops=(pl.col("alarm") == "drop").sum(),
    ).row(0, named=True)
