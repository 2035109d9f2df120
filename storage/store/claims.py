"""What each source claims to have observed before a moment, and the gaps found in that."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import polars as pl

from storage.schema import PAPER_TYPES, Kind
from storage.store.catalog import Entry
from storage.store.gaps.archive import archive_gaps
from storage.store.gaps.counting import count_rows
from storage.store.gaps.gap import Gap, within
from storage.store.gaps.known import EXPORT_GAPS
from storage.store.gaps.rows import Table
from storage.store.gaps.statements import Statement
from storage.store.gaps.tables import table_gaps
from storage.store.identity import OWN_KEY
from storage.store.intervals import Intervals, union
from storage.store.snapshot import Snapshot
from storage.store.sources import Span, unpack


@dataclass(frozen=True)
class Claim:
    """Spans whose gaps are found together: one table's, or all those of another kind of source."""

    name: str
    kind: Kind
    entries: list[Entry]
    spans: list[Span]
    types: set[str]
    gaps: list[Gap] = field(default_factory=list)
    # The rest is for tables. Repositories go by their keys in the table.
    stated: frozenset[str] = frozenset()  # the user stated their coverage, so they have no gap
    overruled: frozenset[str] = frozenset()  # the user did so when ingesting the file another time
    shared: Intervals | None = None  # if it is in shards, what they cover for every repository


def claims(snapshot: Snapshot, before: int) -> Iterator[Claim]:
    """Yield the claims, the archive's first. Nothing from `before` on has any effect on them."""
    groups: dict[tuple[Kind, str | int], list[Entry]] = defaultdict(list)
    for entry in snapshot.entries:
        table = entry.shard_of or entry.number
        groups[entry.kind, table if entry.kind == "table" else ""].append(entry)
    tables = _Tables(snapshot, before)
    inherited = EXPORT_GAPS
    # The archive comes first: where its hours are thin, an export of them is no stand-in.
    for (kind, _), entries in sorted(groups.items(), key=lambda group: group[0][0] != "archive"):
        spans = _spans(snapshot, entries, before)
        if not spans:
            continue
        firsts = (snapshot.type_firsts[entry.number] for entry in entries)
        seen = {name for first in firsts for name in first if first[name] < before}
        if kind == "table":
            # Only an event shows that a table holds a type, and a later one must not show it.
            name = entries[0].shard_of or entries[0].source
            yield tables.judged(Claim(name, kind, entries, spans, seen), inherited)
            continue
        types = {*PAPER_TYPES, *seen, *(span.type for span in spans if span.type)}
        gaps = []
        if kind == "archive":
            # An excerpt has events but no counts, since it says nothing of its hours' volume.
            counted = [e for e in entries if e.number in snapshot.counted or e.first is None]
            judged = extent(_spans(snapshot, counted, before))
            gaps = archive_gaps(snapshot.archive_volume, judged, extent(spans))
            inherited = EXPORT_GAPS + gaps
        yield Claim(kind, kind, entries, spans, types, gaps)


def extent(spans: list[Span]) -> Intervals:
    """Return the times that some span covers."""
    return union((span.start, span.end) for span in spans)


def _spans(snapshot: Snapshot, entries: list[Entry], before: int) -> list[Span]:
    every = (span for entry in entries for span in snapshot.spans[entry.number])
    return [span._replace(end=min(span.end, before)) for span in every if span.start < before]


class _Tables:
    """Finds the gaps of a store's tables, from one reading of their rows."""

    def __init__(self, snapshot: Snapshot, before: int) -> None:
        entries = [e for e in snapshot.entries if e.kind == "table" and e.first is not None]
        self.snapshot = snapshot
        self.counts = count_rows(snapshot, entries, before)
        self.statements: dict[str, list[tuple[Entry, Statement]]] = defaultdict(list)
        for entry in entries:
            self.statements[entry.source].append((entry, Statement.of(entry.notes)))

    def judged(self, claim: Claim, inherited: list[Gap]) -> Claim:
        """Return the claim with its gaps, and with what the user stated of it."""
        statements = [Statement.of(entry.notes) for entry in claim.entries]
        stated = frozenset().union(*(statement.keys for statement in statements))
        claim = replace(claim, stated=stated, overruled=self._overruled(claim))
        exempt = stated | claim.overruled
        members = unpack({s.subjects: self.snapshot.subjects[s.subjects] for s in claim.spans})
        members = members.select("subjects", key=OWN_KEY).filter(
            ~pl.col("key").is_in(list(exempt)).fill_null(False)
        )
        sets = set(members["subjects"].unique())
        spans = [span for span in claim.spans if span.subjects in sets]
        if claim.entries[0].shard_of:
            claim = replace(claim, shared=extent(spans))
        sources = sorted({entry.source for entry in claim.entries} & self.counts.keys())
        if not (spans and sources):
            return claim
        counts = pl.concat(self.counts[source] for source in sources)
        gaps = table_gaps(
            Table.of(counts, claim.types, extent(spans)),
            inherited if any(entry.archive_export for entry in claim.entries) else [],
            {edge for statement in statements for edge in statement.edges},
        )
        gaps = [gap for gap in gaps if gap.key not in exempt]
        if claim.shared is None and len(sets) > 1:
            gaps = _within_own_spans(gaps, members, spans)
        return replace(claim, gaps=gaps)

    def _overruled(self, claim: Claim) -> frozenset[str]:
        """Return the keys for which another ingest of these rows has the user's last word."""
        keys: set[str] = set()
        for entry in claim.entries:
            own = Statement.of(entry.notes).keys
            for other, statement in self.statements[entry.source]:
                if other not in claim.entries and _holds(other, entry):
                    keys |= statement.keys if other.number > entry.number else statement.keys - own
        return frozenset(keys)


def _holds(outer: Entry, inner: Entry) -> bool:
    return (outer.first or 0) <= (inner.first or 0) and (inner.last or 0) <= (outer.last or 0)


def _within_own_spans(gaps: list[Gap], members: pl.DataFrame, spans: list[Span]) -> list[Gap]:
    """Clip each repository's gaps, since an export joins sources that ended on their own days."""
    clipped = []
    for gap in gaps:
        sets = set(members.filter(key=gap.key)["subjects"]) if gap.key else None
        own = [span for span in spans if sets is None or span.subjects in sets]
        clipped += within([gap], extent(own))
    return clipped
