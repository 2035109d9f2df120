"""The stage that says how far to trust a forecast."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

import polars as pl

from models.report.skill import standings
from models.watch.gaps import gaps
from models.watch.names import ACTIVE, DORMANT, MODEL, QUIET_DAYS, TYPE_WORDS
from tasks.runtime.stage import Result, stage
from tasks.simulation.files import save_notes
from tasks.watch.results import read_table


def _verdict(subject: str, loss: str, skill: pl.DataFrame, model: str) -> str:
    """`skill` has one metric."""
    row = standings(skill, model).row(0, named=True)
    scope = f"{row['scored']:,} repository-windows since {row['first_origin']:%Y-%m-%d}"
    best = f"the best baseline ({row['best_baseline']})"
    if row["verdict"] == "best baseline":
        finding = f"{model} was the best of the baselines"
    elif row["verdict"] == "lost":
        ratio = f", at {row['ratio']:.2f} times its {loss}" if row["ratio"] else ""
        finding = f"{model} did no better than {best}{ratio}"
    else:
        finding = f"the {loss} was {row['ratio']:.2f} of that of {best}"
        finding += ", a lead that could be chance" * (row["verdict"] == "unsure")
    return f"Backtest of {subject}, on {scope}: {finding}."


def _count_notes(skill: pl.DataFrame, model: str, days: int) -> list[str]:
    if skill.is_empty():
        return [
            f"Too little history to backtest {days}-day counts or to look for surges, so how far "
            "to trust the counts is not known. Add earlier data, or give fewer --days."
        ]
    if model not in skill["model"]:
        return [f"{model} is not backtested here. `gitevolve evaluate` scores it."]
    notes = [_verdict("the counts", "error (CRPS)", skill.filter(metric="count_crps"), model)]
    if (covered := skill.filter(model=model, metric="cover80")["value"].item()) is not None:
        notes[0] += f" The 80% intervals held {covered:.0%} of active repositories' counts."
    return notes


def _development_note(skill: pl.DataFrame) -> str:
    if skill.is_empty():
        return (
            "Too little observed development to backtest the chance of none: that takes over "
            f"{QUIET_DAYS} days of pushes or merges. Any chance given is a rule of thumb."
        )
    return _verdict("the chance of no development", "Brier score", skill, MODEL)


def _state_notes(states: pl.DataFrame) -> Iterator[str]:
    if repos := states["merges_only"].sum():
        yield (
            f"Pushes were not observed for {repos:,} of the repositories, so there development "
            "means merges: one that is only pushed to looks quiet. `gitevolve fetch` gets pushes."
        )
    if repos := states.filter(state=ACTIVE)["usual_development_days"].null_count():
        yield (
            f"For {repos:,} of the active repositories, too little was observed before the last "
            f"{QUIET_DAYS} days to tell whether they are slowing down."
        )
    if repos := states.filter(state=DORMANT)["user_events"].null_count():
        yield (
            f"Issues, comments and stars were mostly unobserved lately for {repos:,} of the "
            "dormant repositories, which may still be in use. `gitevolve fetch` gets them."
        )


def _gap_notes(unseen: pl.DataFrame) -> list[str]:
    if unseen.is_empty():
        return []
    gap = unseen.row(0, named=True)
    types = ", ".join(TYPE_WORDS[name] for name in gap["types"])
    return [
        f"Gaps in the last year's data: {unseen.height:,}. The longest is from "
        f"{gap['start']:%Y-%m-%d} to {gap['end'] - timedelta(seconds=1):%Y-%m-%d}, for "
        f"{gap['repos']:,} of the repositories: {types}."
    ]


@stage(name="assess trust")
def assess_trust(
    out: Path,
    selected: Result,
    origin: datetime,
    counts: Result,
    development: Result,
    model: str,
    days: int,
) -> None:
    of_counts, of_development = (read_table(result, "skill") for result in (counts, development))
    pl.concat([of_counts, of_development], rechunk=True).write_parquet(out / "skill.parquet")
    read_table(development, "reliability").write_parquet(out / "reliability.parquet")
    unseen = gaps(read_table(selected, "repos"), read_table(selected, "coverage"), origin)
    unseen.rechunk().write_parquet(out / "gaps.parquet")
    notes = [*_count_notes(of_counts, model, days), _development_note(of_development)]
    notes += _state_notes(read_table(development, "standings"))
    save_notes(notes + _gap_notes(unseen), out)
