"""The total to expect, and the day on which the next round number is reached."""

from datetime import date

import numpy as np
import polars as pl

from models.popularity.panel import SIGNALS

# The horizons between which a milestone's day is interpolated.
MILESTONE_DAYS = (10, 20, 30, 60, 90, 120, 180, 270, 365)
# A total is of no use if more unobserved days than this lie between it and the data's end.
MOST_UNOBSERVED_DAYS = 3
CURRENT = pl.Schema({"repo": pl.String, "signal": pl.String, "current": pl.Int64})
MILESTONES = pl.Schema(
    {
        "model": pl.String,
        "repo": pl.String,
        "signal": pl.String,
        "current": pl.Int64,
        "milestone": pl.Int64,
        "day": pl.Date,
        "day_q10": pl.Date,
        "day_q90": pl.Date,
    }
)


def current_totals(counts: pl.DataFrame, known: pl.DataFrame, last_day: date) -> pl.DataFrame:
    """Return each series' total at the end of `last_day`, from `known` (repo, signal, day, total).

    An earlier total is brought forward by the daily counts since.
    """
    signals = [signal for signal in SIGNALS if signal in counts]
    latest = known.drop_nulls().sort("day").unique(["repo", "signal"], keep="last")
    since = (
        counts.join(latest, on="repo", how="semi")
        .unpivot(signals, index=["repo", "day"], variable_name="signal")
        .join(latest, on=["repo", "signal"], suffix="_known")
        .filter(pl.col("day") > pl.col("day_known"))
        .group_by("repo", "signal")
        .agg(gained=pl.sum("value"), observed=pl.count("value"))
    )
    unobserved = (last_day - pl.col("day")).dt.total_days() - pl.col("observed").fill_null(0)
    return (
        latest.join(since, on=["repo", "signal"], how="left")
        .filter(unobserved.abs() <= MOST_UNOBSERVED_DAYS)
        .select("repo", "signal", current=pl.col("total") + pl.col("gained").fill_null(0))
        .cast(CURRENT)
        .sort("repo", "signal")
    )


def with_expected_totals(totals: pl.DataFrame, current: pl.DataFrame) -> pl.DataFrame:
    """Add to the future's rows the `current` total, and the `total` to expect with its interval."""
    now = pl.col("current")
    return totals.join(
        current.with_columns(future=True),
        on=["repo", "signal", "future"],
        how="left",
        maintain_order="left",
    ).with_columns(
        total=now + pl.col("forecast"), total_q10=now + pl.col("q10"), total_q90=now + pl.col("q90")
    )


def next_round_number(total: int) -> int:
    """Return the next of 10, 20, ... 100, 150, 200, 250, 300, 400, ... 1,000, 1,500 and so on."""
    step = 10 ** len(str(max(total, 10) // 10))
    if 100 <= total < 3 * step:
        step //= 2
    return (total // step + 1) * step


def find_milestones(totals: pl.DataFrame, current: pl.DataFrame) -> pl.DataFrame:
    """Date each series' next round number, from the future's totals over MILESTONE_DAYS.

    It is reached by a day exactly when the total to that day is large enough, so the upper bound
    of the totals gives the earliest day. A day more than a year away is null.
    """
    series = (
        totals.join(current, on=["repo", "signal"], maintain_order="left")
        .group_by("repo", "signal", "start", "current", maintain_order=True)
        .agg("q90", "forecast", "q10")
    )
    milestone = pl.Series([next_round_number(total) for total in series["current"]], dtype=pl.Int64)
    needed = (milestone - series["current"]).to_list()

    def day(bound: str) -> pl.Expr:
        days = [_days_to_reach(*each) for each in zip(needed, series[bound].to_list(), strict=True)]
        return pl.col("start") + pl.duration(days=pl.lit(pl.Series(days, dtype=pl.Int64)) - 1)

    return series.select(
        "repo",
        "signal",
        "current",
        milestone=milestone,
        day=day("forecast"),
        day_q10=day("q90"),
        day_q90=day("q10"),
    )


def _days_to_reach(needed: int, totals: list[float]) -> int | None:
    if totals[-1] < needed:
        return None
    days, sums = [0, *MILESTONE_DAYS], [0, *totals]
    after = int(np.searchsorted(sums, needed))
    between = slice(after - 1, after + 1)
    return int(np.ceil(np.interp(needed, sums[between], days[between])))
