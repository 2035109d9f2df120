"""What `simulate` and `evaluate` say of opened, closed and merged issues and pull requests."""

from typing import Any

import polars as pl

from flows.cli.outcome import Outcome, Table
from tasks.report.wording import mean

# The quantities that a summary names: their words, and whether they carry a sign.
_SAID = {
    "issues_opened": ("new issues", ""),
    "issue_backlog_change": ("change in open issues", "+"),
    "pull_requests_opened": ("new pull requests", ""),
    "pull_requests_merged": ("merges", ""),
    "pull_request_backlog_change": ("change in open pull requests", "+"),
}


def summarise_expected_actions(actions: pl.DataFrame, futures: int) -> Outcome:
    """Give the cohort's expected openings, and the intervals of the repository with the most."""
    said = actions.filter(pl.col("quantity").is_in(list(_SAID)))
    if said.is_empty():
        return Outcome()
    opened = pl.col("mean").filter(pl.col("quantity").str.ends_with("_opened")).sum()
    busiest = said.sort(-opened.over("repo"), "repo")["repo"][0]
    figures = ", ".join(_figure(row, futures) for row in said.filter(repo=busiest).to_dicts())
    note = " (medians and 80% intervals)" * (futures > 1)
    lines = [f"For {busiest}{note}: {figures}."]
    sums = (
        said.filter(pl.col("quantity").str.ends_with("_opened"))
        .group_by("quantity")
        .agg(pl.sum("mean"), pl.len())
        .filter(pl.col("len") > 1)
        .sort("quantity")
    )
    # Each sum names its repositories only if the two sums are not over as many.
    places = [f" in {count:,} repositories" for count in sums["len"]]
    if len(set(places)) < len(places):
        places[0] = ""
    rows = zip(sums["quantity"], sums["mean"], places, strict=True)
    if parts := [f"{mean(total)} {_SAID[name][0]}{place}" for name, total, place in rows]:
        lines.insert(0, f"Expect about {' and '.join(parts)}.")
    return Outcome(lines)


def _figure(row: dict[str, Any], futures: int) -> str:
    words, sign = _SAID[row["quantity"]]
    low, middle, high = (f"{row[q]:{sign},}" if row[q] else "0" for q in ("q10", "q50", "q90"))
    return f"{words} {middle}" + f" ({low} to {high})" * (futures > 1)


def summarise_action_scores(metrics: pl.DataFrame) -> Outcome:
    """Put the scores of the actions among the details."""
    columns = metrics.select("model", "quantity", "crps", "cover80", "best_baseline", share="ratio")
    rows = columns.rename(lambda name: name.replace("_", " ")).to_dicts()
    return Outcome(details=Outcome(tables=[Table("Opened, closed and merged", rows)]))
