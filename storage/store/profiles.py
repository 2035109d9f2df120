"""The facts about repositories and users that held before a moment."""

import polars as pl

from storage.schema import USER_FACTS
from storage.store.identity import Directory
from storage.store.snapshot import Snapshot

_REPO_FIELDS = ["description", "language", "owner_type", "creator", "state"]
_USER_FIELDS = USER_FACTS.names()[USER_FACTS.names().index("timeless") + 1 :]
_TIMELESS = {"description", "language", "owner_type", "creator", "user_type", "country"}
_LOGIN = pl.col("actor").str.to_lowercase()


def repo_profiles(snapshot: Snapshot, directory: Directory, before: int) -> pl.DataFrame:
    """Return key and the latest facts of each repository that has any."""
    facts = directory.rows_of(snapshot.facts("repo_facts", before), pl.col("observed_at"))
    return _latest(facts, "key", _REPO_FIELDS)


def user_profiles(snapshot: Snapshot, actors: pl.DataFrame, before: int) -> pl.DataFrame:
    """Return the latest facts of the actors, given as actor_id, actor and `known_as`."""
    facts = (
        snapshot.facts("user_facts", before)
        .with_columns(login=_LOGIN)
        .filter(
            pl.col("actor_id").is_in(actors["actor_id"].implode())
            | pl.col("login").is_in(actors.select(_LOGIN).to_series().implode())
        )
        .collect()
    )
    described = actors.filter(
        pl.col("actor_id").is_in(facts["actor_id"].implode())
        | _LOGIN.is_in(facts["login"].implode())
    ).drop_nulls("known_as")
    ids = described.select("actor_id", "known_as").drop_nulls().unique()
    logins = described.select("known_as", login=_LOGIN, bearer="actor_id").unique()
    unsure = pl.col("actor_id").is_null() | pl.col("bearer").is_null()
    by_login = facts.join(logins, on="login").filter(unsure).drop("bearer")
    rows = pl.concat([facts.join(ids, on="actor_id"), by_login])
    users = _latest(rows, "known_as", _USER_FIELDS).rename({"known_as": "actor"})
    return users.filter(pl.any_horizontal(pl.col(_USER_FIELDS).is_not_null())).sort("actor")


def _latest(facts: pl.DataFrame, subject: str, fields: list[str]) -> pl.DataFrame:
    """Return each field's last value observed in time, or else its last timeless one."""
    dated = [pl.when("earlier").then(name).alias(name) for name in fields if name not in _TIMELESS]
    return (
        facts.with_columns(dated)
        .sort("earlier", "observed_at", *fields)
        .group_by(subject)
        .agg(pl.col(fields).drop_nulls().last())
    )
