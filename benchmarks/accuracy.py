"""Scores the default simulator against the best baseline, from several origins and on several
shapes of data, through `gitevolve evaluate`.

    python benchmarks/accuracy.py events.parquet --profiles repos.csv --origin 2025-12-11 [CASE...]

The shapes are cut from the one table, by what is known at the origin.
"""

import argparse
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import polars as pl
from cost import GITEVOLVE, measure

from models.registry import DEFAULT_MODEL

RATIOS = ("count_crps", "daily_crps", "type_crps", "count_mae", "quiet_brier")
VALUES = ("cover80", "gap_ks")


# From all the events, the tables to ingest and the last day of each.
Shape = Callable[[pl.DataFrame], list[tuple[pl.DataFrame, object]]]
DAY = pl.col("created_at").dt.date()
BIRTH = DAY.min().over("repo")


def only(rows: pl.Expr, events: pl.DataFrame) -> list[tuple[pl.DataFrame, object]]:
    return [(events.filter(rows), events.select(DAY.max()).item())]


def week_old(origin: date, events: pl.DataFrame) -> list[tuple[pl.DataFrame, object]]:
    """Every other repository is moved by whole weeks, to be 4 to 10 days old at the origin.

    The rest are there to learn from. Their table ends early, so that they are stale and unscored.
    """
    moved, end = pl.col("repo").rank("dense") % 2 == 0, origin + timedelta(16)
    weeks = (pl.lit(origin - timedelta(4)) - BIRTH).dt.total_days() // 7
    young = events.filter(moved, DAY.max() - timedelta(26) >= BIRTH).with_columns(
        pl.col("created_at") + pl.duration(weeks=weeks)
    )
    stale = origin - timedelta(20)
    return [(young.filter(end >= DAY), end), (events.filter(~moved, stale >= DAY), stale)]


WHOLE = partial(only, pl.lit(True))


@dataclass(frozen=True)
class Case:
    origin: date
    options: tuple[object, ...] = ()
    shape: Shape = WHOLE


def cases(origin: date) -> dict[str, Case]:
    year_ago, kind = origin - timedelta(365), pl.col("type")
    last_year = DAY.is_between(year_ago, origin, closed="left").sum().over("repo")
    return {
        **{f"seed-{seed}": Case(origin, ("--seed", seed)) for seed in range(3)},
        "30-days": Case(origin, ("--days", 30, "--windows", 6)),
        "90-days": Case(origin, ("--days", 90, "--windows", 2)),
        **{f"from-{year}": Case(origin.replace(year=year)) for year in (2017, 2020, 2023)},
        "stars-and-forks": Case(origin, (), partial(only, kind.is_in(["WatchEvent", "ForkEvent"]))),
        "one-type": Case(origin, (), partial(only, kind == "IssuesEvent")),
        "mostly-dormant": Case(origin, (), partial(only, (last_year < 12) & (year_ago > BIRTH))),
        "week-old": Case(origin, ("--windows", 1), partial(week_old, origin)),
    }


def run(case: Case, events: pl.DataFrame, profiles: Path | None, scratch: Path, out: Path) -> str:
    """Cases with the same rows share a workspace, and so whatever they can of the cache."""
    tables = case.shape(events)
    folder = scratch / str(tables[0][0].height)
    workspace = ("--workspace", folder / "workspace")
    if not folder.exists():
        folder.mkdir()
        first_day = ("--first-day", events.select(DAY.min()).item())
        for number, (rows, last_day) in enumerate(tables):
            rows.write_parquet(table := folder / f"{number}.parquet")
            measure(GITEVOLVE, "ingest", table, *first_day, "--last-day", last_day, *workspace)
        if profiles:
            measure(GITEVOLVE, "profiles", "import", profiles, *workspace)
    measure(GITEVOLVE, "evaluate", "--origin", case.origin, *case.options, "--out", out, *workspace)
    metrics = pl.read_parquet(out / "metrics.parquet").filter(model=DEFAULT_MODEL)
    figures = [metrics.filter(metric=name)["ratio"].item() for name in RATIOS]
    figures += [metrics.filter(metric=name)["value"].item() for name in VALUES]
    return " | ".join(f"{x:.3f}" for x in figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("events", type=Path, help="Parquet, with repo, type and created_at")
    parser.add_argument("cases", nargs="*", help=", ".join(cases(date(2000, 1, 1))))
    parser.add_argument("--profiles", type=Path, help="a table of repository facts")
    parser.add_argument("--origin", type=date.fromisoformat, required=True)
    parser.add_argument("--out", type=Path, help="a folder in which to keep each case's results")
    arguments = parser.parse_intermixed_args()
    events, known = pl.read_parquet(arguments.events), cases(arguments.origin)
    print("| Case |", " | ".join([*RATIOS, *VALUES]), "|")
    print("|---|" + "--:|" * (len(RATIOS) + len(VALUES)))
    with tempfile.TemporaryDirectory(prefix="gitevolve-benchmark-") as scratch:
        for name in arguments.cases or known:
            out = Path(arguments.out or scratch, name)
            cells = run(known[name], events, arguments.profiles, Path(scratch), out)
            print(f"| {name} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
