"""Event tables: exports from BigQuery and ClickHouse, and people's own."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import polars as pl

from storage.actors import hidden_bots, without_addresses
from storage.days import GITHUB_FOUNDED
from storage.errors import InputError
from storage.schema import EVENTS, Batch
from storage.store.bots import note_bots
from storage.tables import cells, vocabulary
from storage.tables.archive_exports import is_archive_export
from storage.tables.columns import EVENT_TABLE
from storage.tables.coverage import apply_statements
from storage.tables.extent import Extent
from storage.tables.folders import export_label, shard_pattern
from storage.tables.formats.pieces import explaining, read_pieces
from storage.tables.layout import Piece
from storage.tables.options import TableOptions
from storage.tables.times import TimeReader

# Every id in the archive is above this; a smaller `id` is a row or issue number.
_FIRST_EVENT_ID = 10**9
_NO_ACTION = ["CreateEvent", "DeleteEvent", "PushEvent"]
_WITH_REF = ["CreateEvent", "DeleteEvent"]


def read_events(path: Path, *more: Path, options: TableOptions | None = None) -> Batch:
    """Return the table as a batch, whose coverage and notes are set once its events are read.

    `more` are further shards of it, to be read as if they were one file.
    """
    source = (shard_pattern(path) if more else None) or str(path.resolve())
    batch = Batch(source, "table", shard_of=export_label(path))
    batch.events = _stream(batch, [path, *more], options or TableOptions())
    return batch


def has_event_ids(path: Path) -> bool:
    """Say whether the table's first rows have GitHub's ids for their events."""
    for piece in read_pieces(path, EVENT_TABLE):
        return _event_ids(piece).count() > 0
    return False


def _stream(batch: Batch, paths: list[Path], options: TableOptions) -> Iterator[pl.DataFrame]:
    times, extent = TimeReader(options.date_order), Extent()
    for path in paths:
        for piece in read_pieces(path, EVENT_TABLE):
            with explaining(path):
                events = _usable_events(cells.without_blank_rows(piece), times, batch)
            if events.height:
                batch.archive_export |= is_archive_export(piece, events)
                extent.add(events)
                yield events.drop("part")
    if extent.is_empty:
        if batch.skipped:
            raise InputError(f"{paths[0]} has no usable row: {batch.notes['first_skipped']}.")
        if not batch.shard_of:  # a large export can end with an empty shard
            raise InputError(f"{paths[0]} has a header but no rows. Export it again.")
        return
    batch.archive_export |= extent.is_all_archive
    if options.from_archive is not None:
        batch.archive_export = options.from_archive
    batch.volume, batch.coverage = extent.volume(), extent.coverage(paths[-1], options)
    apply_statements(batch, extent.repos(), options)


def _usable_events(piece: Piece, times: TimeReader, batch: Batch) -> pl.DataFrame:
    def skip(bad: pl.Series, field: str, why: str) -> pl.Series:
        if bad.any():
            batch.skipped += int(bad.sum())
            batch.notes.setdefault("first_skipped", f"{piece.describe(bad, field)} {why}")
        return ~bad

    # Rows with no repository go first: a row of totals or units has no time to read either.
    repos = cells.repos(piece)
    keep = skip(repos.is_null(), "repo", "is not a repository (owner/name)")
    piece, repos = piece.filter(keep), repos.filter(keep)
    actors = cells.logins_or_addresses(piece, "actor")
    note_bots(batch.notes, hidden_bots(actors))
    created = times.read(_join_day_and_clock(piece), "created_at")
    events = _convert(piece, repos, without_addresses(actors), created)
    typed = skip(events["type"].is_null(), "type", "is not an event type")
    possible = events["created_at"].is_between(GITHUB_FOUNDED, datetime.now(UTC) + timedelta(1))
    dated = skip(typed & ~possible.fill_null(False), "created_at", "is not a time in GitHub's past")
    return events.with_columns(part=_parts(piece)).filter(typed & dated)


def _parts(piece: Piece) -> pl.Series | pl.Expr:
    """Name each row's source in a file that `export` wrote. Each had its own coverage."""
    if not piece.has("source_kind"):
        return pl.lit("")
    kinds = cells.text(piece, "source_kind")
    sources = kinds + " " + cells.text(piece, "source").fill_null("")
    return kinds.zip_with(kinds == "archive", sources).fill_null("")


def _join_day_and_clock(piece: Piece) -> Piece:
    """Join the date and the time of day, which spreadsheets often have in two columns."""
    if piece.key("created_at") != "time" or not piece.has("day"):
        return piece
    clock = cells.text(piece, "created_at").str.strip_prefix("1899-12-31 ")  # a workbook's day 0
    if not clock.str.contains(r"^\d\d?:").all():
        return piece
    day = cells.text(piece, "day").str.strip_suffix(" 00:00:00")
    return replace(
        piece, rows=piece.rows.with_columns(created_at=day + (" " + clock).fill_null(""))
    )


def _convert(piece: Piece, repos: pl.Series, actors: pl.Series, times: pl.Series) -> pl.DataFrame:
    actions, ref_types = _from_payload(piece, "action"), _from_payload(piece, "ref_type")
    given = pl.DataFrame(
        {
            "event_id": _event_ids(piece),
            "type": cells.map_distinct(cells.text(piece, "type"), vocabulary.event_type),
            "created_at": times,
            "repo_id": cells.ids(piece, "repo_id"),
            "repo": repos,
            "actor_id": cells.ids(piece, "actor_id"),
            "actor": actors,
            "action": cells.map_distinct(actions, vocabulary.action),
            "ref_type": cells.map_distinct(ref_types, vocabulary.ref_type),
            "ref_in_action": cells.map_distinct(actions, vocabulary.ref_type),
        }
    )
    kind, action = pl.col("type"), pl.col("action")
    closed = given.select((kind == "PullRequestEvent") & (action == "closed")).to_series()
    return given.with_columns(merged=closed & _merged(piece, closed)).select(
        *(name for name in EVENTS if name not in ("action", "ref_type")),
        action=pl.when("merged").then(pl.lit("merged")).when(~kind.is_in(_NO_ACTION)).then(action),
        ref_type=pl.when(kind.is_in(_WITH_REF)).then(pl.coalesce("ref_type", "ref_in_action")),
    )


def _event_ids(piece: Piece) -> pl.Series:
    ids = cells.ids(piece, "event_id")
    return ids.set(ids < _FIRST_EVENT_ID, None) if piece.key("event_id") == "id" else ids


def _from_payload(piece: Piece, field: str) -> pl.Series:
    """Return the column, or else that key of BigQuery's `payload`, which is JSON held as text."""
    if piece.has(field) or not piece.has("payload"):
        return cells.text(piece, field)
    payloads = cells.text(piece, "payload")
    # Parsing is slow, and the commonest and longest payloads, the pushes', have neither key.
    payloads = payloads.set(~payloads.str.contains(f'"{field}"', literal=True), None)
    return payloads.str.json_path_match(f"$.{field}")


def _merged(piece: Piece, closed: pl.Series) -> pl.Series:
    if piece.has("merged") or not piece.has("payload"):
        return cells.flags(piece, "merged")
    payloads = cells.text(piece, "payload").set(~closed.fill_null(False), None)
    return payloads.str.json_path_match("$.pull_request.merged") == "true"
