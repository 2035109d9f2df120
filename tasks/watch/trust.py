"""Says in sentences how far to trust the watchlist."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

import polars as pl

from models.report.skill import BEST_BASELINE, UNCLEAR, standings
from models.watch.names import ACTIVE, HIGH, MODEL, QUIET_DAYS, TYPE_WORDS

FEW_CASES = 20  # a share of fewer says little


def _verdict(subject: str, loss: str, skill: pl.DataFrame, model: str) -> str:
    """Say how a model did against the best baseline, on the one metric in `skill`."""
    row = standings(skill, model).row(0, named=True)
    scope = f"{row['scored']:,} repository-windows since {row['first_origin']:%Y-%m-%d}"
    best = f"the best baseline ({row['best_baseline']})"
    if row["verdict"] == BEST_BASELINE:
        finding = f"{model} was the best of the baselines"
    elif row["ratio"] is None:
        finding = f"{best} made no error"
    else:
        finding = f"the {loss} was {row['ratio']:.2f} times that of {best}"
        finding += ", a difference that could be chance" * (row["verdict"] == UNCLEAR)
    return f"Backtest of {subject}, on {scope}: {finding}."


def count_notes(skill: pl.DataFrame, model: str, days: int) -> list[str]:
    """Say how the backtest of the counts went."""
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


def development_note(skill: pl.DataFrame, span: str) -> str:
    """Say how the backtest of the chance of no development in a `span` went."""
    subject = f"the chance of no development in {span}"
    if skill.is_empty():
        return f"Too little development was observed here to backtest {subject}."
    return _verdict(subject, "Brier score", skill, MODEL)


def track_record_note(record: pl.DataFrame, validation: dict[str, Any]) -> str:
    """Say how often `high` proved right: on this cohort's past, or else in pretraining.

    Repositories that are already silent are counted apart, since they are easy to call.
    """

    def tally(**where: Any) -> tuple[int, int]:
        rows = record.filter(**where)
        return int(rows["went_silent"].sum()), int(rows["cases"].sum())

    right, called = tally(already_silent=False, risk=HIGH)
    went_silent, _ = tally(already_silent=False)
    stayed, silent = tally(already_silent=True)
    subject = "a warning of high risk for one that was not yet silent"
    if called >= FEW_CASES:
        note = (
            f"On these repositories' own past, {subject} proved right {right:,} of {called:,} "
            f"times ({right / called:.0%}), and caught {right:,} of the {went_silent:,} cases in "
            "which a year without development followed."
        )
    else:
        note = (
            f"On repositories that were left out of its training, {subject} proved right "
            f"{validation['high_right'] / max(validation['high'], 1):.0%} of the time. These "
            "repositories' own past has too few such cases to judge by."
        )
    if silent >= FEW_CASES:
        note += f" Of those already silent, {stayed / silent:.0%} stayed so for another year."
    return note


def state_notes(states: pl.DataFrame) -> Iterator[str]:
    """Say what could not be seen of the repositories' development."""
    if repos := states["merges_only"].sum():
        yield (
            f"Pushes were not observed for {repos:,} of the repositories, so there development "
            "means merges: one that is only pushed to looks quiet. `gitevolve fetch` gets pushes."
        )
    if repos := states.filter(state=ACTIVE)["usual_development_days"].null_count():
        yield (
            f"For {repos:,} of the active repositories, the year before the last {QUIET_DAYS} days "
            "was not wholly lived or mostly observed, so slowing down cannot be seen."
        )


def gap_notes(unseen: pl.DataFrame) -> list[str]:
    """Say how many gaps the last year's data has, and which is the longest."""
    if unseen.is_empty():
        return []
    gap = unseen.row(0, named=True)
    types = ", ".join(TYPE_WORDS[name] for name in gap["types"])
    return [
        f"Gaps in the last year's data: {unseen.height:,}. The longest is from "
        f"{gap['start']:%Y-%m-%d} to {gap['end'] - timedelta(seconds=1):%Y-%m-%d}, for "
        f"{gap['repos']:,} of the repositories: {types}."
    ]
