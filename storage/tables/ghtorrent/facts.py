"""Joins the dumps into facts. Their ids are GHTorrent's own, so none is passed on."""

import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from storage.errors import InputError
from storage.github.countries import country_of
from storage.schema import REPO_FACTS, TIME, USER_FACTS, Batch
from storage.tables.cells import map_distinct
from storage.tables.ghtorrent.dumps import Dump
from storage.tables.ghtorrent.followers import is_followed_first
from storage.tables.profiles import ACCOUNT_TYPES

BATCH_ROWS = 1_000_000
FIRST_COLUMN = "first_column_of_followers"  # a batch's note: user_id or follower_id

_NEEDS = {"followers": "users", "watchers": "projects"}
_ACCOUNT_TYPE = pl.col("type").str.to_lowercase().replace_strict(ACCOUNT_TYPES, default=None)

Tables = dict[str, pl.LazyFrame]


def read_ghtorrent(
    paths: dict[str, Path],
    scratch: Path,
    *,
    observed_at: datetime | None = None,
    swap_followers: bool | None = None,
) -> Iterator[Batch]:
    """Yield batches of facts from the dumps in `paths`, by table. The joins spill into `scratch`.

    Counts are as of `observed_at`, by default the latest time in the dumps. `swap_followers` says
    whether the followed user comes first. By default the data tells, and each batch notes it.
    """
    for table, needed in _NEEDS.items():
        if table in paths and needed not in paths:
            raise InputError(
                f"{paths[table]} holds only GHTorrent's ids. Import it together with {needed}.csv."
            )
    scratch.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=scratch, prefix=".ghtorrent-") as name:
        folder = Path(name)
        dumps = [Dump(path, table) for table, path in paths.items()]
        tables = {dump.table: _stage(dump, folder) for dump in dumps}
        skipped = sum(dump.skipped for dump in dumps)
        as_of = observed_at or _latest_time(tables)
        # A row with no date was there by the time of the dump, but perhaps no earlier.
        counted = (pl.col("created_at") <= as_of).fill_null(observed_at is None)
        for table in _NEEDS.keys() & tables.keys():
            tables[table] = tables[table].filter(counted)
        if "projects" in tables:
            tables["projects"] = _spill(_with_counts(tables, counted), folder / "counted.parquet")
        notes = _name_followers(tables, swap_followers) if "followers" in tables else {}
        for table, field, schema, build in (
            ("users", "user_facts", USER_FACTS, _user_facts),
            ("projects", "repo_facts", REPO_FACTS, _repo_facts),
        ):
            if table not in tables:
                continue
            dated = build(tables).with_columns(observed_at=pl.lit(as_of, TIME), timeless=True)
            whole = pl.concat([schema.to_frame().lazy(), dated], how="diagonal_relaxed")
            facts = _spill(whole.select(schema.names()).cast(schema), folder / f"{field}.parquet")
            for start in range(0, facts.select(pl.len()).collect().item(), BATCH_ROWS):
                batch = Batch(
                    f"{paths[table].resolve()}#{start}", "table", skipped=skipped, notes=notes
                )
                setattr(batch, field, facts.slice(start, BATCH_ROWS).collect())
                skipped = 0
                yield batch


def _name_followers(tables: Tables, followed_first: bool | None) -> dict[str, str]:
    """Name the columns of the followers, and return a note of which came first."""
    follows = tables["followers"]
    if followed_first is None:
        followed_first = is_followed_first(follows, tables["users"], tables.get("projects"))
    names = ("user_id", "follower_id") if followed_first else ("follower_id", "user_id")
    tables["followers"] = follows.rename(dict(zip(("first", "second"), names, strict=True)))
    return {FIRST_COLUMN: names[0]}


def _stage(dump: Dump, folder: Path) -> pl.LazyFrame:
    files = []
    for number, piece in enumerate(dump):
        if "location" in piece:
            piece = piece.with_columns(country=map_distinct(piece["location"], country_of))
        files.append(folder / f"{dump.table}-{number}.parquet")
        piece.write_parquet(files[-1])
    return pl.scan_parquet(files, glob=False)


def _spill(rows: pl.LazyFrame, path: Path) -> pl.LazyFrame:
    rows.sink_parquet(path)
    return pl.scan_parquet(path, glob=False)


def _latest_time(tables: Tables) -> datetime:
    now = datetime.now(UTC)
    times = pl.concat(table.select("created_at") for table in tables.values())
    latest = times.filter(pl.col("created_at") <= now).max().collect(engine="streaming").item()
    return latest or now


def _count(rows: pl.LazyFrame, by: str, name: str) -> pl.LazyFrame:
    return rows.group_by(id=by).agg(pl.len().cast(pl.Int64).alias(name))


def _join_counts(rows: pl.LazyFrame, counts: pl.LazyFrame) -> pl.LazyFrame:
    names = counts.drop("id").collect_schema().names()
    return rows.join(counts, on="id", how="left").with_columns(pl.col(names).fill_null(0))


def _with_counts(tables: Tables, counted: pl.Expr) -> pl.LazyFrame:
    projects = tables["projects"].with_columns(exists=counted & pl.col("deleted").ne_missing("1"))
    projects = _join_counts(projects, _count(projects.filter("exists"), "forked_from", "forks"))
    if "watchers" in tables:
        projects = _join_counts(projects, _count(tables["watchers"], "repo_id", "stars"))
    return projects


def _repo_facts(tables: Tables) -> pl.LazyFrame:
    projects = tables["projects"]
    if "users" in tables:
        owners = tables["users"].select(owner_id="id", owner_type=_ACCOUNT_TYPE)
        projects = projects.join(owners, on="owner_id", how="left")
    return (
        projects.with_columns(
            repo=pl.col("url").str.extract(r"/repos/([^/]+/[^/]+)$"),
            state=pl.when(pl.col("deleted") == "1").then(pl.lit("gone")),
        )
        .drop_nulls("repo")
        .select(pl.selectors.by_name(REPO_FACTS.names(), require_all=False))
    )


def _user_facts(tables: Tables) -> pl.LazyFrame:
    users = tables["users"].select(
        "id", pl.col("country").str.to_uppercase(), actor="login", user_type=_ACCOUNT_TYPE
    )
    if "followers" in tables:
        users = _join_counts(users, _count(tables["followers"], "user_id", "followers"))
        users = _join_counts(users, _count(tables["followers"], "follower_id", "following"))
    if "projects" in tables:
        owned = tables["projects"].filter("exists")
        summed = ["forks", "stars"] if "watchers" in tables else ["forks"]
        totals = owned.group_by(id="owner_id").agg(pl.col(summed).sum(), repos=pl.len())
        users = _join_counts(users, totals)
        if "watchers" in tables:
            users = _join_counts(users, _impact(owned))
    return users.drop("id").drop_nulls("actor")


def _impact(projects: pl.LazyFrame) -> pl.LazyFrame:
    """Return each owner's largest n such that n repositories have n stars or more."""
    rank = pl.col("stars").rank("ordinal", descending=True).over("owner_id")
    starred = projects.select("owner_id", "stars").filter(pl.col("stars") > 0)
    return _count(starred.filter(pl.col("stars") >= rank), "owner_id", "impact")
