"""The report of `simulate`: the watchlist, how far to trust it, and each repository's forecast."""

from datetime import timedelta
from pathlib import Path

import polars as pl

from models.report.skill import standings
from models.simulator.summary import TOTAL
from models.watch.names import AT_RISK, MODEL, SLOWING, STATES, UNOBSERVED
from tasks.report.findings import findings, first_of_each_kind
from tasks.report.page import Remarks, write_page
from tasks.report.portraits import PORTRAIT_SCRIPTS, facts, portrait_data, portrayed
from tasks.runtime.stage import Result, stage
from tasks.simulation.files import load_history, load_paths
from tasks.simulation.results import Sampled
from tasks.watch.results import Watched, read_table

GAPS_SHOWN = 8
TABLE = [
    *("repo", "description", "language", "state", "attention", "alarm", "change", "finding"),
    *("p_no_development", "last_development", "development_days", "usual_development_days"),
    *("mean", "q10", "q90", "p_quiet", "baseline"),
]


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
    history = load_history(sampled.history, sampled.origin)
    forecast = read_table(summary, "forecast")
    skill = watched.skill
    reliability, gaps = (read_table(watched.development, name) for name in ("reliability", "gaps"))
    totals = forecast.filter(type=TOTAL).select("repo", "p_quiet", "baseline")
    repos = watched.rows.join(totals, on="repo", how="left", maintain_order="left").join(
        facts(history), on="repo", how="left", maintain_order="left"
    )
    flagged = repos.drop_nulls("attention")
    flagged = flagged.with_columns(findings(flagged, days))
    others = repos.filter(pl.col("attention").is_null())
    others = others.sort("mean", descending=True, nulls_last=True, maintain_order=True)
    repos = pl.concat([flagged, others], how="diagonal")

    chosen, parts = portrayed(history, repos["repo"]), load_paths(sampled.shards)
    data = portrait_data(sampled, history, chosen, forecast, parts, days, paths)
    data |= {
        "repos": repos.select(TABLE).with_columns(pl.selectors.float().round(6)),
        "states": STATES,
    }
    counts = skill.filter(target="counts")
    write_page(
        out,
        "simulate",
        PORTRAIT_SCRIPTS,
        remarks,
        data | {"reliability": reliability},
        model=sampled.model,
        origin=sampled.origin,
        last=sampled.origin + timedelta(days - 1),
        days=days,
        futures=data["futures"],
        size=repos.height,
        tally=_tally(repos),
        first=first_of_each_kind(flagged).to_dicts(),
        states=STATES,
        state_counts=dict(repos["state"].value_counts().iter_rows()),
        standings=standings(counts, sampled.model).to_dicts(),
        held=counts.filter(model=sampled.model, metric="cover80")["value"].first(),
        development=standings(skill.filter(target="development"), MODEL).to_dicts(),
        gaps=gaps.head(GAPS_SHOWN)
        .with_columns(last=pl.col("end") - timedelta(seconds=1))
        .to_dicts(),
        gap_count=gaps.height,
        answers=[watched.track_record, *watched.findings],
        verdicts=watched.caveats,
    )


def _tally(repos: pl.DataFrame) -> dict[str, float]:
    return repos.select(
        flagged=pl.count("attention"),
        forecast=pl.count("mean"),
        expected=pl.sum("mean").round().cast(pl.Int64),
        judged=pl.count("surprise"),
        alarms=pl.count("alarm"),
        unobserved=(pl.col("state") == UNOBSERVED).sum(),
        assessed=pl.count("development_days"),
        compared=(pl.col("development_days") + pl.col("usual_development_days")).count(),
        at_risk=(pl.col("section") == AT_RISK).sum(),
        slowing=(pl.col("state") == SLOWING).sum(),
    ).row(0, named=True)
