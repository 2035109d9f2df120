"""What the store holds and where its gaps are."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

import polars as pl

from storage.store.claims import Claim, claims, extent
from storage.store.export import every_event
from storage.store.gaps.gap import Gap, holes
from storage.store.intervals import LATEST, Intervals, moment, subtract, union
from storage.store.snapshot import Snapshot
from storage.store.sources import unpack

_MOST_ROWS_COUNTED = 3_000_000


@dataclass(frozen=True)
class Holding:
    """What is stored from the archive, the API, git or one table."""

    name: str
    events: int
    skipped: int
    repos: str
    types: int
    start: datetime
    end: datetime


@dataclass(frozen=True)
class Stretch:
    """A gap as `status` lists it. `repo` is None where it is one of the whole source."""

    source: str
    start: datetime
    end: datetime
    types: str
    reason: str
    repo: str | None = None
    detail: str = ""


@dataclass(frozen=True)
class Summary:
    """What a store holds."""

    events: int
    exact: bool  # or else an event in two sources is counted twice
    size: int  # bytes
    rows: dict[str, int]  # of daily counts and facts
    holdings: list[Holding]
    gaps: list[Stretch]
    not_published: list[str]  # hours that the archive lacked when last asked


def summarise(snapshot: Snapshot) -> Summary:
    """Count what the store holds, and list its sources and gaps."""
    rows: dict[str, int] = defaultdict(int)
    for part in snapshot.parts:
        rows[part.table] += part.rows
    exact = rows.pop("events", 0) <= _MOST_ROWS_COUNTED
    counts = (
        map(len, every_event(snapshot, None)) if exact else (e.events for e in snapshot.entries)
    )
    every = list(claims(snapshot, LATEST))
    last_entries = {entry.source: entry for entry in snapshot.entries}.values()
    return Summary(
        events=sum(counts),
        exact=exact,
        size=sum((snapshot.root / part.path).stat().st_size for part in snapshot.parts),
        rows=dict(rows),
        holdings=list(dict.fromkeys(_holding(snapshot, claim) for claim in every)),
        gaps=stretches(every),
        not_published=sorted(entry.source for entry in last_entries if entry.notes.get("missing")),
    )


def stretches(some: Iterable[Claim]) -> list[Stretch]:
    """Return the gaps of these claims, each once."""
    return list(dict.fromkeys(stretch for claim in some for stretch in _stretches(claim)))


def _holding(snapshot: Snapshot, claim: Claim) -> Holding:
    covered = extent(claim.spans)
    names = {entry.source for entry in claim.entries}
    # A table that was ingested twice has two entries, of which the second added nothing.
    entries = [entry for entry in snapshot.entries if entry.source in names]
    return Holding(
        name=claim.name,
        events=sum(entry.events for entry in entries),
        skipped=sum({entry.source: entry.skipped for entry in entries}.values()),
        repos=_subjects(snapshot, claim),
        types=len(
            {name for span in claim.spans for name in ([span.type] if span.type else claim.types)}
        ),
        start=moment(covered[0][0]),
        end=moment(covered[-1][1]),
    )


def _subjects(snapshot: Snapshot, claim: Claim) -> str:
    members = unpack({span.subjects: snapshot.subjects[span.subjects] for span in claim.spans})
    repos = members.select(pl.coalesce("repo_id", pl.col("repo").str.to_lowercase())).to_series()
    counts = {
        "": repos.drop_nulls().n_unique(),
        " owners": members["owner"].drop_nulls().n_unique(),
    }
    chosen = " and ".join(f"{count:,}{unit}" for unit, count in counts.items() if count)
    if (repos.is_null() & members["owner"].is_null()).any():
        return f"all, at times only {chosen}" if chosen else "all"
    return chosen


def _stretches(claim: Claim) -> list[Stretch]:
    covered = extent(claim.spans)
    missing = subtract([(covered[0][0], covered[-1][1])], covered)
    known = [gap for gap in claim.gaps if gap.reason.startswith("known")]
    alike: dict[tuple[str, str, str, str], Intervals] = defaultdict(list)
    for gap in [*claim.gaps, *(Gap(*pair, "missing") for pair in missing)]:
        explained = [] if gap in known else holes(known, gap.only or "")
        alike[gap.types, gap.reason, gap.repo or "", gap.detail] += subtract([gap[:2]], explained)
    types: dict[tuple[int, int, str, str, str], list[str]] = defaultdict(list)
    for (name, reason, repo, detail), pairs in sorted(alike.items()):
        for start, end in union(pairs):
            types[start, end, reason, repo, detail].append(name)
    return [
        Stretch(
            claim.name, moment(start), moment(end), ", ".join(names), reason, repo or None, detail
        )
        for (start, end, reason, repo, detail), names in sorted(types.items())
    ]
