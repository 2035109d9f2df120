"""Names and numbers out of a piece's cells. A field that the table lacks reads as nulls."""

from collections.abc import Callable

import polars as pl

from storage.actors import without_addresses
from storage.names import NOT_A_REPO_PATTERN, REPO_PATTERN
from storage.tables.layout import Piece

# How databases, pandas, R and spreadsheets write a missing value.
MISSING = ["", "\\N", "NULL", "null", "None", "NaN", "nan", "<NA>", "NA", "N/A", "n/a", "#N/A", "-"]


def text(piece: Piece, field: str) -> pl.Series:
    """Return a field's cells as trimmed text, with null for every spelling of a missing value."""
    if not piece.has(field):
        return pl.repeat(None, piece.rows.height, dtype=pl.String, eager=True)
    cells = piece.rows[field].cast(pl.String).str.strip_chars().str.strip_chars("\0\ufeff\u200b")
    return cells.set(cells.is_in(MISSING), None)


def without_blank_rows(piece: Piece) -> Piece:
    """Drop the rows in which every wanted field is empty."""
    filled = pl.repeat(False, piece.rows.height, eager=True)
    for field in piece.names:
        filled |= text(piece, field).is_not_null()
        if filled.all():
            return piece
    return piece.filter(filled)


def map_distinct(cells: pl.Series, convert: Callable[[str], str | None]) -> pl.Series:
    """Convert each distinct value once, which suits columns that have few of them."""
    distinct = cells.drop_nulls().unique()
    if distinct.is_empty():
        return cells
    return cells.replace(distinct, pl.Series(list(map(convert, distinct)), dtype=pl.String))


def repos(piece: Piece) -> pl.Series:
    """Return `owner/name` from a name, an address, or a bare name beside its owner, else null."""
    given = text(piece, "repo")
    names = _parse_repos(given)
    if names.has_nulls() and piece.has("url"):
        names = names.zip_with(names.is_not_null(), _parse_repos(text(piece, "url")))
    if names.has_nulls() and piece.has("owner"):
        joined = text(piece, "owner") + "/" + given
        names = names.zip_with(names.is_not_null(), _parse_repos(joined))
    return names.alias("repo")


def _parse_repos(cells: pl.Series) -> pl.Series:
    distinct = cells.drop_nulls().unique()
    groups = distinct.str.extract_groups(REPO_PATTERN).struct.unnest()
    names = groups.select(pl.coalesce(pl.all())).to_series()
    names = names.set(names.str.contains(NOT_A_REPO_PATTERN), None)
    return cells if names.equals(distinct) else cells.replace(distinct, names)


def logins(piece: Piece, field: str) -> pl.Series:
    """Return the logins. An e-mail address becomes its bot's login or a person's pseudonym."""
    return without_addresses(logins_or_addresses(piece, field))


def logins_or_addresses(piece: Piece, field: str) -> pl.Series:
    """Return the logins, with e-mail addresses as they are. Those must never be stored."""
    names = text(piece, field).str.normalize("NFKC")
    if not names.str.contains("[@/]").any():
        return names
    return names.str.replace(r"^@|^(?:https?://)?(?:www\.)?github\.com/", "").str.strip_chars("/")


def ids(piece: Piece, field: str) -> pl.Series:
    """Return the exact ids. Others are null, since a spreadsheet's 5.47E+10 stands for millions."""
    numbers = text(piece, field).str.strip_suffix(".0").cast(pl.Int64, strict=False)
    return numbers.set(numbers <= 0, None)


def whole_numbers(piece: Piece, field: str) -> pl.Series:
    """Read whole numbers as spreadsheets show them, and refuse any that is doubtful."""
    cells = text(piece, field)
    plain = cells.cast(pl.Int64, strict=False)
    if plain.null_count() == cells.null_count():
        return plain
    cells = (
        cells.str.normalize("NFKC")
        .str.replace("\u2212", "-")
        .str.replace(r"^\((.+)\)$|^(.+)-$", "-${1}${2}")
    )
    decimal_mark = "," if piece.decimal_comma else "."
    piece.refuse(
        cells.str.contains(rf"^-?[1-9]\d{{0,2}}[{decimal_mark}]\d{{3}}$"),
        field,
        "could be thousands or a fraction. Save whole numbers with no thousands separator.",
    )
    grouped = cells.str.contains(r"^-?[1-9]\d{0,2}(?:[,. '\u2019]\d{3})+$").fill_null(False)
    cells = cells.str.replace_all(r"[^-\d]", "").zip_with(grouped, cells.str.replace(",", "."))
    numbers = cells.cast(pl.Float64, strict=False)
    whole = numbers.cast(pl.Int64, strict=False)
    bad = cells.is_not_null() & (whole != numbers).fill_null(True)
    piece.refuse(bad, field, "is not a whole number. Correct it, or leave it empty if unknown.")
    return whole


def flags(piece: Piece, field: str) -> pl.Series:
    """Return whether each cell says yes."""
    return text(piece, field).str.to_lowercase().is_in(["1", "1.0", "true", "t", "yes"])


def is_decoration(piece: Piece, field: str) -> pl.Series:
    """Mark the rows whose name is empty, a label for totals, a comment or a code fence."""
    return text(piece, field).str.contains(r"(?i)^(?:grand )?totals?:?$|^#|^```").fill_null(True)
