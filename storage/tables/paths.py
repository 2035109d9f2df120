"""Tables of simulated events that were made elsewhere, for `evaluate --score`."""

from pathlib import Path

import polars as pl

from storage.errors import InputError
from storage.schema import PAPER_TYPES, TIME
from storage.tables import cells
from storage.tables.formats.pieces import read_pieces
from storage.tables.layout import Layout, Piece
from storage.tables.times import TimeReader
from storage.tables.vocabulary import action, event_type

MOST_PATHS = 1000
_AN_ORIGIN = "the midnight (UTC) at which the event's window starts."
_NEEDED = ("repo", "path", "type", "created_at")
_LAYOUT = Layout(
    {name: name for name in ("model", "origin", "action", *_NEEDED)},
    tuple((name,) for name in _NEEDED),
)


def read_paths(path: Path) -> pl.DataFrame:
    """Return model, origin, repo, path, type, created_at and action.

    Without their columns, the model is named after the file, and origin and action are null.
    """
    times = TimeReader()
    parts = [_convert(piece, times) for piece in read_pieces(path, _LAYOUT)]
    if not any(part.height for part in parts):
        raise InputError(f"{path} has no simulated event. Export it again.")
    return pl.concat(parts)


def _convert(piece: Piece, times: TimeReader) -> pl.DataFrame:
    # What has neither a repository nor a time is a blank row, or one of totals.
    filled = cells.text(piece, "repo").is_not_null() | cells.text(piece, "created_at").is_not_null()
    piece = piece.filter(filled)
    repo, number = cells.repos(piece), cells.whole_numbers(piece, "path")
    kind = cells.map_distinct(cells.text(piece, "type"), event_type)
    time, origin = (times.read(piece, field).cast(TIME) for field in ("created_at", "origin"))
    model = cells.text(piece, "model")
    for field, sound, wanted in (
        ("repo", repo.is_not_null(), "a repository. Write it as owner/name."),
        ("path", number.is_between(0, MOST_PATHS - 1), f"a number from 0 to {MOST_PATHS - 1}."),
        ("type", kind.is_in(PAPER_TYPES), "one of the ten types that are scored."),
        ("created_at", time.is_not_null(), "a time."),
        ("origin", (origin == origin.dt.truncate("1d")) & (origin <= time), _AN_ORIGIN),
        ("model", model.is_not_null(), "a name."),
    ):
        if piece.has(field):
            piece.refuse(~sound.fill_null(False), field, f"is not {wanted}")
    columns = {"origin": origin, "repo": repo, "path": number, "type": kind, "created_at": time}
    columns["action"] = cells.map_distinct(cells.text(piece, "action"), action)
    return pl.DataFrame({"model": model.fill_null(piece.path.stem), **columns})
