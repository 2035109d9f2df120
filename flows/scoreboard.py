"""Puts the metrics of `evaluate` into tables and a verdict."""

import polars as pl

from models.evaluation.names import BASELINES
from models.report.skill import standings
from tasks.runtime.outcome import Outcome, Table


def _verdict(model: str, rows: pl.DataFrame) -> list[str]:
    lost, unsure = rows.filter(verdict="lost"), rows.filter(verdict="unsure")
    winners = ", ".join(f"{row['metric']} ({row['best_baseline']})" for row in lost.to_dicts())
    notes = [
        f"A baseline did as well as {model} or better on: {winners}."
        if winners
        else f"{model} beat the best baseline on every loss."
    ]
    if unsure.height:
        notes.append(f"Its lead could be chance on: {', '.join(unsure['metric'])}.")
    return notes


def _against_best(model: str, rows: pl.DataFrame) -> Table:
    return Table(
        f"{model} against the best baseline",
        [
            {
                "loss": row["metric"],
                "best baseline": row["best_baseline"],
                "ratio": row["ratio"],
                "difference": row["difference"],
                "95% interval": f"{row['difference_low']:.3f} to {row['difference_high']:.3f}",
            }
            for row in rows.to_dicts()
        ],
    )


def scoreboard(metrics: pl.DataFrame) -> Outcome:
    wide = metrics.pivot("metric", index="model", values="value")
    title = (
        f"Means over {metrics['scored'][0]:,} repository-windows "
        "(lower is better; cover80 should be 0.8)"
    )
    outcome = Outcome(tables=[Table(title, wide.rename(lambda c: c.replace("_", " ")).to_dicts())])
    for model in wide["model"]:
        if model not in BASELINES:
            rows = standings(metrics, model)
            outcome += Outcome(_verdict(model, rows), [_against_best(model, rows)])
    return outcome
