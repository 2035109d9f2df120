"""What each kind of source observed of each repository before a moment, less its gaps."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from storage.schema import Kind
from storage.store.claims import Claim, claims, extent
from storage.store.gaps.gap import Gap, holes
from storage.store.identity import OWN_KEY
from storage.store.intervals import Intervals, subtract, union
from storage.store.snapshot import Snapshot
from storage.store.sources import Span, unpack


@dataclass(frozen=True)
class Layer:
    """One kind's coverage of some subjects, by type."""

    kind: Kind
    subjects: pl.DataFrame  # with the fields of SUBJECT
    declared: dict[str, Intervals]
    healthy: dict[str, Intervals]
    ends_abruptly_at: int | None = None


def layers(snapshot: Snapshot, before: int) -> list[Layer]:
    """Return a layer for each set of subjects, and for each repository with gaps of its own."""
    members = unpack(snapshot.subjects).with_columns(key=OWN_KEY)
    sets = members.partition_by("subjects", as_dict=True, include_key=False)
    found: list[Layer] = []
    for claim in claims(snapshot, before):
        spans: dict[str, list[Span]] = defaultdict(list)
        for span in claim.spans:
            spans[span.subjects].append(span)
        gaps: dict[str | None, list[Gap]] = {None: []}
        for gap in claim.gaps:
            gaps.setdefault(gap.key, []).append(gap)
        for digest, own in spans.items():
            found += _layers(claim, sets[digest,], own, gaps)
    return found


def _layers(
    claim: Claim, members: pl.DataFrame, spans: list[Span], gaps: dict[str | None, list[Gap]]
) -> Iterator[Layer]:
    if claim.stated or claim.overruled:
        members = members.filter(~pl.col("key").is_in(list(claim.overruled)))
        is_stated = pl.col("key").is_in(list(claim.stated))
        declared = _declared(spans, {span.type for span in spans if span.type})
        yield Layer(claim.kind, members.filter(is_stated), declared, declared)
        members = members.filter(~is_stated)
    if claim.shared is None:
        declared = _declared(spans, claim.types)
    else:
        declared = dict.fromkeys(claim.types, claim.shared)
    healthy = _without(declared, gaps[None])
    if len(gaps) > 1:
        has_gaps = pl.col("key").is_in([key for key in gaps if key])
        for (key,), repo in members.filter(has_gaps).partition_by("key", as_dict=True).items():
            ends = [gap.start for gap in gaps[key] if gap.ends_repo]
            own = _without(healthy, gaps[key])
            yield Layer(claim.kind, repo, declared, own, min(ends, default=None))
        members = members.filter(~has_gaps)
    yield Layer(claim.kind, members, declared, healthy)


def _declared(spans: list[Span], types: set[str]) -> dict[str, Intervals]:
    by_type: dict[str | None, list[Span]] = defaultdict(list)
    for span in spans:
        by_type[span.type].append(span)
    always = extent(by_type[None])
    return {name: union(always + extent(by_type[name])) for name in types}


def _without(covered: dict[str, Intervals], gaps: list[Gap]) -> dict[str, Intervals]:
    return {name: subtract(intervals, holes(gaps, name)) for name, intervals in covered.items()}
