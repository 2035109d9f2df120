"""Explains the gaps that were found in tables, for `status` and `ingest`."""

from datetime import timedelta

from storage.names import some_names
from storage.store.gaps.gap import Reason
from storage.store.summary import Stretch

# What was seen, and what else it could mean.
_MEANINGS = {
    Reason.STRAY_ROWS: (
        "Stray rows, far from all the others, are left out with the time between",
        "Their dates may be wrong; if not, ingest with --replace and --first-day or --last-day",
    ),
    Reason.TYPE_ENDS: (
        "Types end in all repositories at once, and are unobserved from then on",
        "Their export probably stopped early",
    ),
    Reason.TYPE_BEGINS: (
        "Types begin in all repositories at once, and are unobserved before that",
        "Their export probably began late",
    ),
    Reason.TYPE_PAUSES: (
        "Types are missing from all repositories at once, and are unobserved meanwhile",
        "Part of their export is probably missing",
    ),
    Reason.CAPPED: (
        "Repositories have a round number of rows, and are unobserved outside those rows",
        "The export was probably capped",
    ),
    Reason.REPO_ENDS: (
        "Every type of a repository ends at once, so it is unobserved after its last event",
        "It may have been collected earlier than the others, renamed or archived",
    ),
    Reason.REPO_PAUSES: (
        "Every type of a repository is missing for a while, so it is unobserved meanwhile",
        "Part of its export is probably missing",
    ),
    Reason.RENAMED: (
        "One name ends as another begins, so each is unobserved outside its own rows",
        "If it is a rename, a repo_id column or one name for both joins their histories",
    ),
    Reason.STREAM_STOPS: (
        "A steady stream from outsiders stops dead, so it is unobserved",
        "Its collection probably broke off, though interest may really have ended",
    ),
    Reason.STREAMS_STOP: (
        "A type stops in several repositories at the same time, so it is unobserved in them",
        "Its collection probably broke off",
    ),
    Reason.TABLE_ENDS: (
        "All repositories end at once, so they are unobserved from then on",
        "The export probably stopped early",
    ),
    Reason.EMPTY_DAYS: (
        "A table is empty on days that should be busy, so those are unobserved",
        "Part of its export is probably missing",
    ),
}
_HOW_TO_SETTLE = (
    "The rows alone cannot settle these. Get the missing data with `gitevolve fetch`, or, if the "
    "silence is real, ingest the table again with --coverage FILE: rows of repo, type (empty for "
    "all), first_day and last_day."
)
_NAMED = 5


def explain_gaps(gaps: list[Stretch]) -> list[str]:
    """Return a sentence or two for each kind of gap found in tables, and how to settle them."""
    notes = []
    for reason, (seen, meaning) in _MEANINGS.items():
        alike = sorted((gap for gap in gaps if gap.reason == reason), key=_latest_first)
        if alike:
            notes.append(f"{seen}: {some_names(list(map(_example, alike)), _NAMED)}. {meaning}.")
    return [*notes, _HOW_TO_SETTLE] if notes else []


def _latest_first(gap: Stretch) -> tuple[float, float]:
    return -gap.end.timestamp(), -gap.start.timestamp()


def _example(gap: Stretch) -> str:
    if gap.reason == Reason.STRAY_ROWS:
        return gap.detail
    what = [gap.repo, None if gap.types == "all" else gap.types]
    days = f"{gap.start:%Y-%m-%d} to {gap.end - timedelta(microseconds=1):%Y-%m-%d}"
    return " ".join(filter(None, [*what, f"({'; '.join(filter(None, [days, gap.detail]))})"]))
