"""Tells whether a table was exported from GH Archive, and so shares its gaps."""

from datetime import date

import polars as pl

from storage.tables.layout import Piece

# From each day on, the archive's ids are above this, and those of issues, pull requests and
# comments are below it. GitHub restarted its counters of events in late 2025.
_LEAST_EVENT_IDS = {
    date.min: 2 * 10**9,
    date(2020, 1, 1): 8 * 10**9,
    date(2025, 10, 1): 5 * 10**9,
    date(2026, 6, 1): 9 * 10**9,
}


def is_archive_export(piece: Piece, events: pl.DataFrame) -> bool:
    """Tell by the archive's ids, or else by the names of BigQuery's and ClickHouse's columns."""
    if piece.has("payload") or piece.has("file_time"):
        return True
    if piece.key("event_id") == "id" and events["event_id"].count():
        starts, least = zip(*_LEAST_EVENT_IDS.items(), strict=True)
        era = pl.Series(starts).search_sorted(events["created_at"].dt.date(), side="right") - 1
        is_high = events["event_id"] >= pl.Series(least).gather(era)
        return 2 * is_high.sum() > is_high.count()
    return (piece.key("repo"), piece.key("actor")) in (
        ("reponame", "actorlogin"),
        ("name", "login"),
    )
