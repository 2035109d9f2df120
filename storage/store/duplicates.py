"""Decides which rows are the same event."""

import polars as pl

from storage.actions import IS_ACTIVITY
from storage.actors import standard_login
from storage.store.parts import NAME, OWN_KEY

_MOMENT = ["key", "type", "created_at"]
_CONTENT = [*_MOMENT, "login"]
_DETAIL = ["action", "ref_type"]


def distinct(rows: pl.DataFrame) -> pl.DataFrame:
    """Return one row for each event, among stored rows that have a repository `key`.

    Rows with an id are one event if id, type and time agree. Rows without are told apart by
    content, and n identical ones in one batch are n events, so the n-th in one batch is the n-th
    in any other. Where two rows are one event, the one that says more is kept.
    """
    if _plainly_distinct(rows):
        return rows
    contested = rows.select(pl.struct(_MOMENT).hash().is_duplicated()).to_series()
    return pl.concat([rows.filter(~contested), _settle(rows.filter(contested))])


def distinct_across_kinds(rows: pl.DataFrame) -> pl.DataFrame:
    """Return one row for each event, where coverage has not chosen between kinds of source."""
    if rows["kind"].n_unique() > 1:  # kinds number the same event differently
        rows = rows.with_columns(event_id=pl.lit(None, pl.Int64))
    return distinct(rows)


def activity_by_key(rows: pl.DataFrame) -> pl.DataFrame:
    """Return key and events: how many events that count each repository has among these rows."""
    events = distinct_across_kinds(rows).filter(IS_ACTIVITY)
    return events.group_by("key").agg(events=pl.len().cast(pl.Int64))


def count_distinct(rows: pl.DataFrame) -> int:
    """Return the number of events among stored rows that have no `key` yet."""
    return rows.height if _plainly_distinct(rows) else distinct(linked_by_name(rows)).height


def linked_by_name(rows: pl.DataFrame) -> pl.DataFrame:
    """Give each row a `key`, linking names to ids by these rows alone, which is cheap."""
    linked = rows.with_columns(pl.col("repo_id").fill_null(pl.col("repo_id").max().over(NAME)))
    return linked.with_columns(key=OWN_KEY)


def _plainly_distinct(rows: pl.DataFrame) -> bool:
    ids = rows["event_id"].drop_nulls()
    comparable = ids.len() == rows.height or rows["batch"].n_unique() == 1
    return comparable and ids.n_unique() == ids.len()


def _settle(rows: pl.DataFrame) -> pl.DataFrame:
    has_id = pl.col("event_id").is_not_null()
    has_detail = pl.any_horizontal(pl.col(_DETAIL).is_not_null())
    said = ["action", "ref_type", "actor_id", "actor", "repo_id", "repo"]
    actors = rows.select(pl.col("actor").unique())
    logins = actors.with_columns(login=standard_login(pl.col("actor")).str.to_lowercase())
    # Hashes stand in for the columns: with 64 bits, two of a slice's rows do not collide.
    marks = (
        rows.join(logins, on="actor", how="left", maintain_order="left")
        .with_row_index("row")
        .select(
            "row",
            "batch",
            tier=pl.when(has_id).then(0).when(has_detail).then(1).otherwise(2),
            by_id=pl.struct(*_MOMENT, "event_id").hash(),
            by_detail=pl.struct(_CONTENT + _DETAIL).hash(),
            by_content=pl.struct(_CONTENT).hash(),
            blanks=pl.sum_horizontal(pl.col(said).is_null()),
            # Content breaks ties, so that the order of adds never decides which row is kept.
            tie=pl.struct(said).hash(),
        )
        .sort("tier", "blanks", "tie")
    )
    kept = marks.filter(tier=0).filter(pl.col("by_id").is_first_distinct())
    # An export without actions repeats one with them, so those rows are matched on less.
    for tier, same in ((1, "by_detail"), (2, "by_content")):
        if not (marks["tier"] == tier).any():
            continue
        fresh = (
            marks.with_columns(nth=_nth(marks.select("batch", same).hash_rows()))
            .filter(tier=tier)
            .join(kept.group_by(same).len("known"), on=same, how="left", maintain_order="left")
            .filter(pl.col("nth") >= pl.col("known").fill_null(0))
            .filter(pl.struct(same, "nth").hash().is_first_distinct())
        )
        kept = pl.concat([kept, fresh.select(kept.columns)])
    return rows[kept["row"]]


def _nth(values: pl.Series) -> pl.Series:
    """Return how many equal values come before each."""
    return values.rank("ordinal") - values.rank("min")
