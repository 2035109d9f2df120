"""Puts verdicts into sentences, for the terminal and the report alike."""

from typing import Any

import polars as pl

METRIC_NAMES = {"mae": "mean error", "rmse": "root mean squared error", "crps": "error (CRPS)"}


def verdict_sentence(row: dict[str, Any]) -> str:
    """Say how a row of `verdicts` came out. A lead and a loss within chance are worded alike."""
    target = "the next bin" if row["metric"] != "crps" else f"{row['days']}-day totals"
    subject, baseline = f"{row['signal'].capitalize()}, {target}", row["baseline"]
    if row["ratio"] is None:
        return f"{subject}: the simple rule {baseline} made no error, so nothing could beat it."
    gap = f"{abs(1 - row['ratio']):.0%} {'lower' if row['ratio'] < 1 else 'higher'}"
    ending = {
        "better": f"so {row['model']} won",
        "worse": "so the rule won",
        "unclear": "which could be chance" if row["ratio_high"] else "but in too few cases to tell",
    }[row["verdict"]]
    return (
        f"{subject}: {row['model']}'s {METRIC_NAMES[row['metric']]} was {gap} than that of "
        f"the best simple rule ({baseline}), {ending}."
    )


def verdict_sentences(verdicts: pl.DataFrame) -> list[str]:
    """Word every verdict by MAE or CRPS."""
    return [verdict_sentence(row) for row in verdicts.filter(pl.col("metric") != "rmse").to_dicts()]


def influence_sentence(tests: pl.DataFrame) -> str:
    """Say how many of the tests for influence passed."""
    if tests.is_empty():
        return "Influence was not tested: it takes two active repositories and over 20 bins."
    return (
        f"Influence: {tests['significant'].sum():,} of {tests.height:,} tests pass, once their "
        "number is corrected for. They show who comes first, not who causes what."
    )
