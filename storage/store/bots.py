"""Names the bots that the first release stored under the pseudonyms of their e-mail addresses.

Only the address shows that a pseudonym is a bot's. So each table notes the pseudonyms of its bots,
and rows that were stored earlier are read under the bots' logins, and repeat the table's own.
"""

import json
from collections.abc import Iterable, Mapping

import polars as pl

_NOTE = "bots"


def note_bots(notes: dict[str, str], logins: dict[str, str]) -> None:
    """Add bots' logins, by pseudonym, to a batch's notes."""
    if logins:
        notes[_NOTE] = json.dumps(_noted(notes) | logins, sort_keys=True)


def with_bots_named(events: pl.LazyFrame, notes: Iterable[Mapping[str, str]]) -> pl.LazyFrame:
    """Return the events with each pseudonym that these batches' notes explain replaced."""
    logins = {
        name: login for each in notes if _NOTE in each for name, login in _noted(each).items()
    }
    return events.with_columns(pl.col("actor").replace(logins)) if logins else events


def _noted(notes: Mapping[str, str]) -> dict[str, str]:
    return json.loads(notes.get(_NOTE, "{}"))
