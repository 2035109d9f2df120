"""What `evaluate` tells its user: whether each model beat the baselines, and how surely."""

from datetime import timedelta
from typing import Any

from flows.cli.outcome import Outcome, Table
from flows.cli.summaries.actions import summarise_action_scores
from flows.evaluate import Evaluation, some_windows
from models.registry import BASELINES
from models.report.skill import BETTER, UNCLEAR, UNTESTED, WORSE, standings

LEADING_LOSS = "count_crps"


def summarise(evaluation: Evaluation) -> Outcome:
    """Give a verdict on each model, and its losses against the best baseline's."""
    metrics, bounds = evaluation.metrics, evaluation.bounds
    wide = metrics.pivot("metric", index="model", values="value")
    means = Table(
        "Means for one repository and window (lower is better; cover80 should be 0.8)",
        wide.rename(lambda column: column.replace("_", " ")).to_dicts(),
    )
    verdicts: list[str] = []
    rows: list[dict[str, Any]] = []
    for model in wide["model"]:
        if model not in BASELINES:
            losses = standings(metrics, model).to_dicts()
            verdicts += _verdict(model, losses)
            rows += map(_row, losses)
    scope = (
        f"Scored {metrics['scored'][0]:,} repository-windows, in "
        f"{some_windows(len(bounds) - 1, (bounds[1] - bounds[0]).days)} from "
        f"{bounds[0]:%Y-%m-%d} to {bounds[-1] - timedelta(1):%Y-%m-%d}."
    )
    compared = Table("Loss as a share of the best baseline's (below 1 is better)", rows)
    return Outcome(
        [*verdicts, scope, *evaluation.notes],
        [compared if rows else means],
        evaluation.files,
        details=Outcome(evaluation.details, [means] if rows else []),
    ) + summarise_action_scores(evaluation.action_metrics)


def _verdict(model: str, losses: list[dict[str, Any]]) -> list[str]:
    notes = []
    [loss] = [loss for loss in losses if loss["metric"] == LEADING_LOSS]
    if loss["ratio"] is not None:
        notes.append(
            f"The error of {model} in the number of events (CRPS) was {abs(1 - loss['ratio']):.0%} "
            f"{'lower' if loss['ratio'] < 1 else 'higher'} than that of the best baseline, "
            f"{loss['best_baseline']}{', which could be chance' * (loss['verdict'] == UNCLEAR)}."
        )
    if lost := [f"{x['metric']} ({x['best_baseline']})" for x in losses if x["verdict"] == WORSE]:
        notes.append(f"A baseline clearly beat {model} on: {', '.join(lost)}.")
    return notes


def _row(loss: dict[str, Any]) -> dict[str, Any]:
    winners = {
        BETTER: loss["model"],
        WORSE: loss["best_baseline"],
        UNCLEAR: "too close to tell",
        UNTESTED: "not tested for chance",
    }
    return {
        "model": loss["model"],
        "loss": loss["metric"],
        "best baseline": loss["best_baseline"],
        "share": loss["ratio"],
        "95% interval": None if loss["low"] is None else f"{loss['low']:.2f} to {loss['high']:.2f}",
        "winner": winners[loss["verdict"]],
    }
