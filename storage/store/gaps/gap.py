"""A stretch that is left out of coverage."""

from typing import NamedTuple

from storage.store.intervals import Intervals, intersect, union


class Gap(NamedTuple):
    start: int
    end: int
    reason: str
    only: str | None = None  # the one type affected, where it is not all
    spared: str | None = None  # or the one that is not

    def affects(self, event_type: str) -> bool:
        return self.only in (None, event_type) and self.spared != event_type

    @property
    def types(self) -> str:
        return self.only or (f"all but {self.spared}" if self.spared else "all")


def within(gaps: list[Gap], covered: Intervals) -> list[Gap]:
    return [
        gap._replace(start=start, end=end)
        for gap in gaps
        for start, end in intersect([(gap.start, gap.end)], covered)
    ]


def holes(gaps: list[Gap], event_type: str) -> Intervals:
    return union((gap.start, gap.end) for gap in gaps if gap.affects(event_type))
