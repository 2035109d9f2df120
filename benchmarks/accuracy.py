"""Scores the default simulator against the best baseline, from several origins and on several
shapes of data, through `gitevolve evaluate`.

    python benchmarks/accuracy.py events.parquet --profiles repos.csv --origin 2025-12-11 [CASE...]

The shapes are cut from the one table, by what is known at the origin.
"""

import argparse
import tempfile
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path

import polars as pl
from cost import GITEVOLVE, measure

from models.evaluation.names import DEFAULT_MODEL

RATIOS = ("count_crps", "daily_crps", "type_crps", "count_mae", "quiet_brier")
VALUES = ("cover80", "gap_ks")


@dataclass(frozen=True)
class Case:
    origin: date
    options: tuple[object, ...] = ()
    rows: pl.Expr = field(default_factory=lambda: pl.lit(True))


def cases(origin: date) -> dict[str, Case]:
    day = pl.col("created_at").dt.date()
    last_year = day.is_between(origin - timedelta(365), origin, closed="left").sum().over("repo")
    return {
        **{f"seed-{seed}": Case(origin, ("--seed", seed)) for seed in range(3)},
        **{f"from-{year}": Case(origin.replace(year=year)) for year in (2017, 2020, 2023)},
        "30-days": Case(origin, ("--days", 30, "--windows", 6)),
        "90-days": Case(origin, ("--days", 90, "--windows", 2)),
        "stars-and-forks": Case(origin, rows=pl.col("type").is_in(["WatchEvent", "ForkEvent"])),
        "one-type": Case(origin, rows=pl.col("type") == "IssuesEvent"),
        "mostly-dormant": Case(
            origin, rows=(last_year < 12) & (day.min().over("repo") < origin - timedelta(365))
        ),
    }


def run(case: Case, events: pl.DataFrame, profiles: Path | None, scratch: Path) -> list[str]:
    """Cases with the same rows share a workspace, and so whatever they can of the cache."""
    rows = events.filter(case.rows)
    table, out = scratch / f"{rows.height}.parquet", scratch / "out"
    workspace = ("--workspace", table.with_suffix(""))
    if not table.exists():
        rows.write_parquet(table)
        period = ("--last-day", events["created_at"].dt.date().max())
        measure(GITEVOLVE, "ingest", table, *period, *workspace)
        if profiles:
            measure(GITEVOLVE, "profiles", "import", profiles, *workspace)
    cost = measure(
        GITEVOLVE, "evaluate", "--origin", case.origin, *case.options, "--out", out, *workspace
    )
    metrics = pl.read_parquet(out / "metrics.parquet").filter(model=DEFAULT_MODEL)
    figures = [metrics.filter(metric=name)["ratio"].item() for name in RATIOS]
    figures += [metrics.filter(metric=name)["value"].item() for name in VALUES]
    return [
        *(f"{x:.3f}" for x in figures),
        f"{cost.seconds:.0f}",
        f"{cost.all_processes / 1e9:.1f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("events", type=Path, help="Parquet, with repo, type and created_at")
    parser.add_argument("cases", nargs="*", help=", ".join(cases(date(2000, 1, 1))))
    parser.add_argument("--profiles", type=Path, help="a table of repository facts")
    parser.add_argument("--origin", type=date.fromisoformat, required=True)
    arguments = parser.parse_intermixed_args()
    events, known = pl.read_parquet(arguments.events), cases(arguments.origin)
    print("| Case |", " | ".join([*RATIOS, *VALUES, "Seconds", "GB"]), "|")
    print("|---|" + "--:|" * (len(RATIOS) + len(VALUES) + 2))
    with tempfile.TemporaryDirectory(prefix="gitevolve-benchmark-") as scratch:
        for name in arguments.cases or known:
            cells = run(known[name], events, arguments.profiles, Path(scratch))
            print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
