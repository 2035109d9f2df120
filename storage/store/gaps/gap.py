"""A stretch that is left out of coverage."""

from enum import StrEnum
from typing import NamedTuple

from storage.store.intervals import Intervals, intersect, union


class Reason(StrEnum):
    """Why part of a table is taken as unobserved, in the words that `status` shows."""

    EMPTY_DAYS = "empty days"
    TABLE_ENDS = "all repositories end"
    STRAY_ROWS = "stray rows"
    TYPE_ENDS = "type ends everywhere"
    TYPE_BEGINS = "type begins everywhere"
    TYPE_PAUSES = "type pauses everywhere"
    REPO_ENDS = "ends abruptly"
    REPO_PAUSES = "pauses abruptly"
    RENAMED = "probably renamed"
    STREAM_STOPS = "stops dead"
    STREAMS_STOP = "stops with others"
    CAPPED = "cap on rows"


class Gap(NamedTuple):
    """The times from `start` up to `end`, in microseconds, with what was unobserved and why."""

    start: int
    end: int
    reason: str
    only: str | None = None  # the one type affected, where it is not all
    spared: str | None = None  # or the one that is not
    key: str | None = None  # the one repository affected: its id, or else its lower-case name
    repo: str | None = None  # and its name, to show
    detail: str = ""
    ends_repo: bool = False  # every type of the repository is unobserved to the table's end

    def affects(self, event_type: str) -> bool:
        """Say whether events of this type were unobserved."""
        return self.only in (None, event_type) and self.spared != event_type

    @property
    def types(self) -> str:
        """Name the types affected."""
        return self.only or (f"all but {self.spared}" if self.spared else "all")


def within(gaps: list[Gap], covered: Intervals) -> list[Gap]:
    """Return the parts of the gaps that lie inside the covered intervals."""
    return [
        gap._replace(start=start, end=end)
        for gap in gaps
        for start, end in intersect([(gap.start, gap.end)], covered)
    ]


def holes(gaps: list[Gap], event_type: str) -> Intervals:
    """Return the times at which some gap affects the type."""
    return union((gap.start, gap.end) for gap in gaps if gap.affects(event_type))
