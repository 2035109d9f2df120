"""The stage that says how far to trust a forecast."""

from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import polars as pl

from models.watch.gaps import gaps
from models.watch.names import MODEL, QUIET_DAYS, TYPE_WORDS
from tasks.runtime.stage import Result, stage
from tasks.watch.results import read_table, save_notes

FEW_WINDOWS = 30


def _verdict(subject: str, loss: str, row: dict[str, Any]) -> str:
    scope = f"{row['scored']:,} repository-windows since {row['first_origin']:%Y-%m-%d}"
    best = f"the best baseline ({row['best_baseline']})"
    if row["best_baseline"] == row["model"]:
        finding = f"{row['model']} was the best of the baselines"
    elif row["difference"] >= 0:
        ratio = f", at {row['ratio']:.2f} times its {loss}" if row["ratio"] else ""
        finding = f"{row['model']} did no better than {best}{ratio}"
    else:
        unsure = row["difference_high"] >= 0 or row["scored"] < FEW_WINDOWS
        finding = f"the {loss} was {row['ratio']:.2f} of that of {best}"
        finding += ", a lead that could be chance" * unsure
    return f"Backtest of {subject}, on {scope}: {finding}."


def _count_notes(skill: pl.DataFrame, model: str, days: int) -> list[str]:
    if skill.is_empty():
        return [
            f"Too little history to backtest {days}-day counts or to look for surges, so how far "
            "to trust the counts is not known. Add earlier data, or give fewer --days."
        ]
    rows = {row["metric"]: row for row in skill.filter(model=model).to_dicts()}
    if not rows:
        return [f"{model} is not backtested here. `gitevolve evaluate` scores it."]
    notes = [_verdict("the counts", "error (CRPS)", rows["count_crps"])]
    if (covered := rows["cover80"]["value"]) is not None:
        notes[0] += f" The 80% intervals held {covered:.0%} of active repositories' counts."
    return notes


def _development_note(skill: pl.DataFrame) -> str:
    if skill.is_empty():
        return (
            "Too little observed development to backtest the chance of none: that takes over "
            f"{QUIET_DAYS} days of pushes or merges. Any chance given is a rule of thumb."
        )
    row = skill.row(by_predicate=pl.col("model") == MODEL, named=True)
    return _verdict("the chance of no development", "Brier score", row)


def _merge_notes(standings: pl.DataFrame) -> list[str]:
    if not (repos := standings["merges_only"].sum()):
        return []
    return [
        f"Pushes were not observed for {repos:,} of the repositories, so there development means "
        "merges: one that is only pushed to looks quiet. `gitevolve fetch` gets pushes."
    ]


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
    save_notes(out, notes + _merge_notes(read_table(development, "standings")) + _gap_notes(unseen))
