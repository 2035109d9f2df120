"""Dated failures of GH Archive, for stores that have no healthy stretch to compare with.

They are as reported in the archive's issue tracker (github.com/igrigorik/gharchive.org), whose
numbers are given. Where a report leaves an edge unsure, the stretch is widened.
"""

from dataclasses import dataclass
from datetime import UTC, datetime

from storage.store.gaps.gap import Gap
from storage.store.intervals import LATEST, micros


@dataclass(frozen=True)
class Collapse:
    """A dated failure of the archive, in all types, `only` one, or all but a `spared` one."""

    start: datetime
    end: datetime | None  # None while it lasts
    reason: str
    only: str | None = None
    spared: str | None = None

    def gap(self) -> Gap:
        """Return the collapse as a gap."""
        end = micros(self.end) if self.end else LATEST
        return Gap(micros(self.start), end, f"known: {self.reason}", self.only, self.spared)

    def __str__(self) -> str:
        until = f"to {self.end:%Y-%m-%d %H:%M}" if self.end else "onwards"
        return f"{self.start:%Y-%m-%d %H:%M} {until}: {self.reason}"


def _utc(text: str) -> datetime:
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


COLLAPSES = (
    # 259, 260, 261
    Collapse(_utc("2021-10-07"), _utc("2021-11-01"), "low counts, then days of missing hours"),
    # 312
    Collapse(_utc("2025-10-09"), _utc("2025-10-15"), "hours hold 0.4% of the usual events"),
    # 320
    Collapse(_utc("2026-01-01"), None, "most events but pushes are missing", spared="PushEvent"),
    # From third parties' published counts.
    Collapse(_utc("2026-10-06T20"), _utc("2026-10-07"), "no pushes", only="PushEvent"),
    Collapse(_utc("2026-10-27T17"), _utc("2026-10-27T20"), "no pushes", only="PushEvent"),
)

# Hours with no file (136, 225, 313). A backfill finds that out, but an export does not show it.
MISSING = tuple(
    Collapse(_utc(start), _utc(end), "the archive has no files")
    for start, end in (
        ("2016-10-21T18", "2016-10-21T19"),
        ("2018-10-21T23", "2018-10-22T02"),
        ("2019-05-08T12", "2019-05-08T14"),
        ("2019-09-12T08", "2019-09-13T06"),
        ("2020-03-05T22", "2020-03-05T23"),
        ("2020-06-10T12", "2020-06-10T22"),
        ("2020-08-21T09", "2020-08-23T16"),
        ("2021-08-25T17", "2021-08-27T23"),
        ("2025-06-12T17", "2025-06-12T19"),
    )
)


EXPORT_GAPS = [collapse.gap() for collapse in COLLAPSES + MISSING]


def known_collapses(start: datetime, end: datetime) -> list[Collapse]:
    """Return the collapses that touch the period from `start` up to `end`."""
    return [c for c in COLLAPSES if c.start < end and (c.end is None or c.end > start)]
