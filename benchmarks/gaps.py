"""Measures how often the search for gaps in tables is wrong, on real tables.

    python benchmarks/gaps.py EVENTS [--coverage FILE] [--origins 8]

EVENTS is ingested without its coverage. A gap is false on the days that `--coverage` says were
observed; without that file, every gap counts as false. Each origin, a year apart, sees only the
rows before it.
"""

import argparse
import tempfile
from datetime import timedelta
from pathlib import Path

import polars as pl

from storage.schema import TIME
from storage.store.claims import claims
from storage.store.gaps.gap import holes
from storage.store.intervals import DAY_MICROS, Intervals, clip, intersect, micros, moment
from storage.store.snapshot import opened
from storage.store.store import Store
from storage.tables.coverage import read_coverage
from storage.tables.events import read_events
from storage.workspace import Workspace

Truth = dict[str, dict[str, Intervals]]  # by lower-case name and type


def truth_of(events: pl.DataFrame, coverage: Path | None) -> Truth:
    """Return the times that were really observed, from each repository's first event on."""
    name, day = pl.col("repo").str.to_lowercase(), pl.col("created_at").dt.date()
    rows = events.group_by(name).agg(born=day.min())
    if coverage:
        rows = rows.join(read_coverage(coverage).with_columns(name), on="repo")
    else:
        last = events.select(day.max()).item()
        rows = rows.join(events[["type"]].unique(), how="cross")
        rows = rows.with_columns(first_day="born", last_day=last)
    start = pl.max_horizontal("born", "first_day").cast(TIME).to_physical()
    end = pl.col("last_day").cast(TIME).to_physical() + DAY_MICROS
    truth: Truth = {}
    for repo, kind, *times in rows.select("repo", "type", start, end).sort(pl.all()).iter_rows():
        truth.setdefault(repo, {}).setdefault(kind, []).append(tuple(times))
    return truth


def measure(store: Store, truth: Truth, before: int) -> dict[str, object]:
    """Return the false gaps that are found from the rows before a moment."""
    with opened(store.root) as snapshot:
        [claim] = claims(snapshot, before)
    observed = lost = repos = touched = blinded = 0
    for repo, by_type in truth.items():
        gaps = [gap for gap in claim.gaps if gap.key in (None, repo)]
        real = {kind: clip(times, 0, before) for kind, times in by_type.items()}
        false = [pair for kind in real for pair in intersect(real[kind], holes(gaps, kind))]
        length = sum(end - start for times in real.values() for start, end in times)
        observed += length
        lost += sum(end - start for start, end in false)
        repos += length > 0
        touched += any(end == before for _, end in false)
        blinded += any(end == before for _, end in false) and any(gap.ends_repo for gap in gaps)
    return {
        "origin": moment(before).date(),
        "repositories": repos,
        "with a false gap at the origin": touched,
        "of which in every type": blinded,
        "% of observed time lost": round(100 * lost / observed, 2),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("events", type=Path)
    parser.add_argument("--coverage", type=Path)
    parser.add_argument("--origins", type=int, default=8)
    arguments = parser.parse_args()
    events = pl.concat(read_events(arguments.events).events)
    truth = truth_of(events, arguments.coverage)
    end = (events["created_at"].dt.truncate("1d") + timedelta(days=1)).sort()[-1]
    with tempfile.TemporaryDirectory() as folder:
        store = Store(Workspace(Path(folder)))
        store.add(read_events(arguments.events))
        origins = [end - timedelta(days=365 * years) for years in range(arguments.origins)]
        rows = [measure(store, truth, micros(origin)) for origin in origins]
    with pl.Config(tbl_rows=-1, tbl_hide_dataframe_shape=True, tbl_hide_column_data_types=True):
        print(pl.DataFrame(rows))


if __name__ == "__main__":
    main()
