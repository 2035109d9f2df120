"""What the days without a row mean in a table of counts, and which rows are strays."""

import numpy as np
import polars as pl

from storage.names import some_names
from storage.store.gaps.empty_days import runs, surprise_of_empty_days
from storage.store.gaps.silences import FAR_BEYOND_CHANCE, Stream

_NEIGHBOURS = 10  # rows on each side of missing days, which give the rate there


def without_strays(counts: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """Drop the few rows that lie far before or after all the others, and name them in a note."""
    days = counts["day"].to_physical().to_numpy()
    first = days.min()
    stream = Stream.of(days, np.ones(len(days)), np.arange(first, days.max() + 1))
    is_stray = np.zeros(len(days), bool)
    for silence in stream.at_the_ends():
        is_stray |= (days >= first + silence.start) & (days < first + silence.end)
    if not is_stray.any():
        return counts, []
    names = [f"{repo} on {day}" for repo, day in counts.filter(is_stray)["repo", "day"].rows()]
    return counts.filter(~is_stray), [
        f"Stray rows, far from all the others, were left out: {some_names(names)}. "
        "If the days between had no stars or forks, give them rows with 0."
    ]


def with_zero_days(counts: pl.DataFrame, signals: list[str]) -> tuple[pl.DataFrame, list[str]]:
    """Add the zero days that SQL's GROUP BY leaves out, and say so in a note.

    A repository lacks them if it has counts as low as 1 but no row of zeros. Even then, days stay
    unobserved where its rate, or the whole table's, makes so many zeros in a row implausible.
    """
    size = pl.sum_horizontal(pl.col(signals).abs(), ignore_nulls=False)
    rows = counts.select("repo", pl.col("day").to_physical(), size=size)
    first, last = rows.select(pl.min("day").alias("first"), pl.max("day")).row(0)
    lacking = rows.filter(
        pl.col("size").min().over("repo") == 1, pl.len().over("repo") <= last - first
    )
    if lacking.is_empty():
        return counts, []
    whole = rows.group_by("day").agg(pl.sum("size")).sort("day")
    is_collected = np.zeros(last + 1 - first, bool)
    is_collected[np.append(whole["day"], _zero_days(whole, first, last)) - first] = True
    zeros = []
    for (repo,), own in lacking.partition_by("repo", as_dict=True).items():
        days = _zero_days(own, first, last)
        zeros.append(
            pl.DataFrame({"day": days[is_collected[days - first]]}).with_columns(repo=pl.lit(repo))
        )
    added = pl.concat(zeros).with_columns(
        pl.col("day").cast(pl.Date), *(pl.lit(0, pl.Int64).alias(name) for name in signals)
    )
    if added.is_empty():
        return counts, []
    names = some_names(added["repo"].unique().sort().to_list())
    return pl.concat([counts, added], how="diagonal").sort("repo", "day"), [
        f"{added.height:,} days without a row were taken as zeros, since these repositories have "
        f"low counts but no row of zeros, as after SQL's GROUP BY: {names}. If those days were not "
        "observed, give them rows with empty counts."
    ]


def _zero_days(rows: pl.DataFrame, first: int, last: int) -> np.ndarray:
    """Return the days without a row that could well have been zeros, at the rate around them."""
    days, sizes = rows["day"].to_numpy(), rows["size"].fill_null(0).to_numpy()
    is_missing = np.ones(last + 1 - first, bool)
    is_missing[days - first] = False
    for start, end in runs(is_missing):
        at = int(days.searchsorted(first + start))
        sides = slice(max(at - _NEIGHBOURS, 0), at), slice(at, at + _NEIGHBOURS)
        # The median keeps one burst from passing for the usual rate.
        rate = min(
            np.median(sizes[side]) * (len(days[side]) - 1) / (np.ptp(days[side]) + 1)
            for side in sides
            if len(days[side])
        )
        is_missing[start:end] = (end - start) * surprise_of_empty_days(rate) < FAR_BEYOND_CHANCE
    return first + np.flatnonzero(is_missing)
