"""A selection as the watchlist's models read it."""

from datetime import datetime

import polars as pl

from models.history.history import History
from storage.schema import Selection


def history_at(selection: Selection, origin: datetime) -> History:
    """The history before an origin that may be earlier than the selection's own."""
    coverage = selection.coverage.filter(pl.col("start") < origin)
    coverage = coverage.with_columns(pl.col("end").clip(upper_bound=origin))
    return History.of(selection.repos, selection.events, coverage, origin)


def profiled_bots(selection: Selection) -> list[str]:
    return selection.users.filter(user_type="Bot")["actor"].to_list()
