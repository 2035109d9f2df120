"""Where a scheduled backfill has to start, and what it keeps, given what the store holds."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from storage.archive.backfill.plan import plan
from storage.archive.filter import Filter
from storage.archive.periods import named_period
from storage.store.sources import Source

# Further back, a hole is more likely a choice than a missed run, and terabytes to fill.
LOOK_BACK = timedelta(days=366)


@dataclass(frozen=True)
class CatchUp:
    """The day from which a scheduled backfill starts, and its filter."""

    first: date
    only: Filter
    # Set when the stored hours are too old to go on from.
    stale_since: date | None = None


def catch_up(sources: Mapping[str, Source], last: date, wanted: Filter) -> CatchUp:
    """Return where to start: at the first hole in the stored hours, or else in `last`'s month.

    It keeps what the latest stored hour kept, so that no repository's history stops, and whatever
    `wanted` names besides.
    """
    stored = sorted(
        (period.first, name)
        for name, source in sources.items()
        if source.kind == "archive"
        and source.spans
        and (period := named_period(f"{name}.json"))
        and period.first.date() <= last
    )
    month = last.replace(day=1)
    if not stored:
        return CatchUp(month, wanted)

    latest, name = stored[-1]
    kept = Filter.from_note(sources[name].notes.get("filter"))
    only = kept if wanted.keeps_all else kept | wanted
    recent = [start.date() for start, _ in stored if start.date() >= last - LOOK_BACK]
    if not recent:
        return CatchUp(month, only, stale_since=latest.date())
    days = plan(recent[0], last, only, False, sources, datetime.now(UTC))
    lacking = (
        day.day
        for day in days
        if any(hour.state != "stored" or sources[hour.name].lost for hour in day.hours)
    )
    return CatchUp(next(lacking, last), only)
