"""Tables of facts about repositories or users."""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from storage.errors import InputError
from storage.github.countries import country_of
from storage.schema import REPO_FACTS, TIME, USER_FACTS, Batch
from storage.tables import cells
from storage.tables.columns import PROFILE_TABLE, REPO_FACT_FIELDS
from storage.tables.formats.pieces import read_pieces
from storage.tables.layout import MissingColumn, Piece
from storage.tables.options import DateOrder
from storage.tables.times import TimeReader
from storage.tables.vocabulary import ARCHIVE_TYPES, event_type

ACCOUNT_TYPES = {
    "user": "User",
    "usr": "User",
    "organization": "Organization",
    "organisation": "Organization",
    "org": "Organization",
    "bot": "Bot",
}
_STATES = ("active", "archived", "moved", "gone")


def read_profiles(
    path: Path, *, observed_at: datetime | None = None, date_order: DateOrder | None = None
) -> Batch:
    """Read a table of facts. Those with no date get `observed_at`, or else the present.

    The present is the safe guess: a count dated too early would leak into backtests.
    """
    batch = Batch(source=str(path.resolve()), kind="table")
    times, undated = TimeReader(date_order), observed_at or datetime.now(UTC)
    repos, users = [batch.repo_facts], [batch.user_facts]
    for piece in read_pieces(path, PROFILE_TABLE, errors="strict"):
        piece = cells.without_blank_rows(piece)
        if _holds_events(piece):
            raise MissingColumn(f"{path} holds events, not profiles. Use `gitevolve ingest`.")
        if _is_about_repos(piece):
            piece = piece.filter(~cells.is_decoration(piece, "repo"))
            facts, parts, schema = _repo_facts(piece), repos, REPO_FACTS
        else:
            piece = piece.filter(~cells.is_decoration(piece, "actor"))
            facts, parts, schema = _user_facts(piece), users, USER_FACTS
        dates = times.read(piece, "observed_at").fill_null(pl.lit(undated, TIME))
        parts.append(facts.with_columns(observed_at=dates, timeless=True).select(schema.names()))
    batch.repo_facts, batch.user_facts = pl.concat(repos), pl.concat(users)
    if batch.repo_facts.is_empty() and batch.user_facts.is_empty():
        raise InputError(f"{path} has no row that names a repository or a user. Export it again.")
    return batch


def _holds_events(piece: Piece) -> bool:
    """Say whether the rows are events, whose `type` would pass for an account's."""
    kinds = cells.map_distinct(cells.text(piece, "user_type"), event_type)
    return kinds.is_in(ARCHIVE_TYPES).any()


def _is_about_repos(piece: Piece) -> bool:
    """Say whether the rows are repositories. Users may well have a `name` or a `url` too."""
    if not piece.has("actor"):
        return True
    return any(map(piece.has, REPO_FACT_FIELDS)) and cells.repos(piece).count() > 0


def _repo_facts(piece: Piece) -> pl.DataFrame:
    repos = cells.repos(piece)
    piece.refuse(
        repos.is_null(),
        "repo",
        "is not a repository. Write owner/name, or for users name the column login.",
    )
    states = cells.text(piece, "state").str.to_lowercase()
    archived = cells.flags(piece, "archived").replace_strict(
        {True: "archived", False: "active"}, return_dtype=pl.String
    )
    return pl.DataFrame(
        {
            "repo_id": cells.ids(piece, "repo_id"),
            "repo": repos,
            "description": _description(piece),
            "language": _languages(piece),
            "owner_type": _account_types(piece, "owner_type"),
            "creator": cells.logins(piece, "creator"),
            "state": states.zip_with(states.is_in(_STATES).fill_null(False), archived),
            "stars": _counts(piece, "stars"),
            "forks": _counts(piece, "forks"),
        }
    )


def _user_facts(piece: Piece) -> pl.DataFrame:
    counts = ("followers", "following", "repos", "stars", "forks", "impact")
    return pl.DataFrame(
        {
            "actor_id": cells.ids(piece, "actor_id"),
            "actor": cells.logins(piece, "actor"),
            "user_type": _account_types(piece, "user_type"),
            "country": _countries(piece),
            **{field: _counts(piece, field) for field in counts},
        }
    )


def _description(piece: Piece) -> pl.Series:
    return cells.text(piece, "description").str.normalize("NFC").str.replace_all("\xa0", " ")


def _languages(piece: Piece) -> pl.Series:
    """Spell each language one way: in mixed case, as GitHub does, if the table has that."""
    given = cells.text(piece, "language").str.normalize("NFKC").str.strip_suffix(".")
    spellings = sorted(
        given.drop_nulls().unique(), key=lambda name: (name.isupper() or name.islower(), name)
    )
    best = {name.casefold(): name for name in reversed(spellings)}
    return cells.map_distinct(given, lambda name: best[name.casefold()])


def _countries(piece: Piece) -> pl.Series:
    """Return two-letter codes, as fetched profiles have. An unknown country stays as written."""

    def code(text: str) -> str:
        return text.upper() if len(text) == 2 and text.upper() != "UK" else country_of(text) or text

    if not piece.has("country"):
        return cells.map_distinct(cells.text(piece, "location"), country_of)
    return cells.map_distinct(cells.text(piece, "country").str.normalize("NFKC"), code)


def _account_types(piece: Piece, field: str) -> pl.Series:
    given = cells.text(piece, field)
    words = given.str.normalize("NFKC").str.to_lowercase().str.strip_suffix(".")
    types = cells.map_distinct(words, ACCOUNT_TYPES.get)
    piece.refuse(given.is_not_null() & types.is_null(), field, "is not User, Organization or Bot.")
    return types


def _counts(piece: Piece, field: str) -> pl.Series:
    counts = cells.whole_numbers(piece, field)
    piece.refuse(counts < 0, field, "is negative. Correct it, or leave it empty if unknown.")
    return counts


def holds_profiles(path: Path) -> bool:
    """Say whether a table that has no events is one for `profiles import`."""
    with suppress(InputError):
        for piece in read_pieces(path, PROFILE_TABLE):
            return any(map(piece.has, ("description", "language", "country", "followers")))
    return False
