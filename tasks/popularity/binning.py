"""Lays a table of daily counts into bins, and says what the user should know about it."""

from datetime import date, timedelta

import polars as pl

from models.popularity.milestones import current_totals
from models.popularity.panel import SIGNALS, Panel
from models.popularity.protocol import choose_repos
from models.popularity.runs import BinnedCounts
from storage.errors import InputError

MOST_REPO_DAYS = 10_000_000
KNOWN_TOTALS = pl.Schema(
    {"repo": pl.String, "signal": pl.String, "day": pl.Date, "total": pl.Int64}
)


def to_panel(counts: pl.DataFrame) -> Panel:
    """Make a panel of the counts, unless it would be too large."""
    days = (pl.max("day") - pl.min("day")).dt.total_days() + 1
    repos, days = counts.select(repos=pl.n_unique("repo"), days=days.fill_null(0)).row(0)
    if repos * days > MOST_REPO_DAYS:
        raise InputError(
            f"{repos:,} repositories over {days:,} days are past the limit of {MOST_REPO_DAYS:,} "
            f"repository-days. Choose at most {MOST_REPO_DAYS // days:,} with --repo, --owner, "
            "--repos-file or --sample."
        )
    return Panel.from_table(counts)


def bin_table(
    counts: pl.DataFrame, today: date, top: int, steps: int, notes: list[str]
) -> BinnedCounts:
    """Bin the days before `today` of a user's table, whose `total_` columns give the totals."""
    over = counts.filter(pl.col("day") < today)
    if unfinished := counts.height - over.height:
        notes = [*notes, f"Rows left out because their day is not over yet: {unfinished:,}."]
    totals = [KNOWN_TOTALS.to_frame()] + [
        over.select("repo", signal=pl.lit(signal), day="day", total=f"total_{signal}")
        for signal in SIGNALS
        if f"total_{signal}" in over
    ]
    return bin_counts(over, pl.concat(totals), top, steps, notes)


def bin_counts(
    counts: pl.DataFrame, totals: pl.DataFrame, top: int, steps: int, notes: list[str]
) -> BinnedCounts:
    """Bin daily counts and choose the top. `totals` has the columns of KNOWN_TOTALS."""
    panel = to_panel(counts)
    repos = choose_repos(panel, top, steps)
    notes = notes + [
        f"{signal.capitalize()} were never observed, so they have no forecast. `gitevolve status` "
        "shows the store's gaps, and `gitevolve fetch` fills them."
        for signal in SIGNALS
        if signal in counts and signal not in panel.signals
    ]
    for signal in panel.signals:
        corrections = counts.filter(pl.col(signal) < 0, pl.col("day") >= panel.start)[signal]
        if len(corrections):
            notes.append(
                f"Days with negative {signal}, which are corrections and count as zero: "
                f"{len(corrections):,}, taking back {-corrections.sum():,}."
            )
    last_day = panel.bin_start(panel.n_bins) - timedelta(1)
    return BinnedCounts(panel, repos, current_totals(counts, totals, last_day), notes)
