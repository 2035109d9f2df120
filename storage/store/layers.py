"""What each kind of source observed before a moment, with its gaps taken out."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from storage.schema import PAPER_TYPES, Kind
from storage.store.catalog import Entry
from storage.store.gaps.archive import archive_gaps
from storage.store.gaps.gap import Gap, holes, within
from storage.store.gaps.known import EXPORT_GAPS
from storage.store.gaps.tables import table_gaps
from storage.store.intervals import Intervals, subtract, union
from storage.store.snapshot import Snapshot
from storage.store.sources import Span


@dataclass(frozen=True)
class Layer:
    """One kind's coverage of one set of subjects, by type."""

    kind: Kind
    subjects: str
    declared: dict[str, Intervals]
    healthy: dict[str, Intervals]


@dataclass(frozen=True)
class Claim:
    """Spans whose gaps are found together: the archive's, the API's, or one table's."""

    name: str
    kind: Kind
    entries: list[Entry]
    spans: list[Span]
    types: set[str]
    gaps: list[Gap]


def claims(snapshot: Snapshot, before: int) -> Iterator[Claim]:
    groups: dict[tuple[Kind, str | int], list[Entry]] = defaultdict(list)
    for entry in snapshot.entries:
        table = entry.shard_of or entry.number
        groups[entry.kind, table if entry.kind == "table" else ""].append(entry)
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
            yield _table(snapshot, entries, spans, seen, inherited)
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


def _spans(snapshot: Snapshot, entries: list[Entry], before: int) -> list[Span]:
    every = (span for entry in entries for span in snapshot.spans[entry.number])
    return [span._replace(end=min(span.end, before)) for span in every if span.start < before]


def _table(
    snapshot: Snapshot,
    shards: list[Entry],
    spans: list[Span],
    types: set[str],
    inherited: list[Gap],
) -> Claim:
    covered = extent(spans)
    volume: Counter[int] = Counter()
    for shard in shards:
        volume.update(snapshot.table_volume.get(shard.number, {}))
    gaps = table_gaps(volume, covered)
    if any(shard.archive_export for shard in shards):
        gaps += within(inherited, covered)
    if shards[0].shard_of:
        sets = {span.subjects for span in spans}
        spans = [Span(subjects, None, *pair) for subjects in sets for pair in covered]
    return Claim(shards[0].shard_of or shards[0].source, "table", shards, spans, types, gaps)


def extent(spans: list[Span]) -> Intervals:
    return union((span.start, span.end) for span in spans)


def layers(snapshot: Snapshot, before: int) -> list[Layer]:
    found = []
    for claim in claims(snapshot, before):
        unseen = {name: holes(claim.gaps, name) for name in claim.types}
        sets: dict[str, dict[str | None, list[Span]]] = defaultdict(lambda: defaultdict(list))
        for span in claim.spans:
            sets[span.subjects][span.type].append(span)
        for subjects, by_type in sets.items():
            always = extent(by_type[None])
            declared = {name: union(always + extent(by_type[name])) for name in claim.types}
            healthy = {name: subtract(declared[name], unseen[name]) for name in claim.types}
            found.append(Layer(claim.kind, subjects, declared, healthy))
    return found
