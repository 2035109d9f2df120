"""Writes events as archive files, in the format of 2015 to 2025."""

from collections.abc import Iterator
from datetime import UTC, datetime, time, timedelta
from pathlib import Path

import polars as pl
from isal import igzip

from storage.archive.periods import HOUR, hour_name
from storage.atomic import replacing
from storage.synthetic import catalogue

ROWS_AT_ONCE = 100_000


def write_archive(events: pl.DataFrame, folder: Path, hourly: bool = False) -> list[Path]:
    """Write every day from the first event's to the last's, even one with no event.

    A thin year is 8,760 nearly empty hours, so unless `hourly` is set they are joined into whole
    months, and into days where a month is not whole.
    """
    if events.is_empty():
        return []
    events = events.sort("created_at", maintain_order=True)
    times = events["created_at"]
    first, last = (datetime.combine(times[row].date(), time(), UTC) for row in (0, -1))
    paths = []
    for name, start, end in _periods(first, last + timedelta(days=1), hourly):
        rows = events[times.search_sorted(start) : times.search_sorted(end)]
        paths.append(folder / f"{name}.json.gz")
        with (
            replacing(paths[-1]) as draft,
            draft.open("wb") as file,
            igzip.IGzipFile("", "wb", compresslevel=1, fileobj=file, mtime=0) as packed,
        ):
            for some in rows.iter_slices(ROWS_AT_ONCE):
                packed.write(_lines(some))
    return paths


def _periods(
    start: datetime, end: datetime, hourly: bool
) -> Iterator[tuple[str, datetime, datetime]]:
    while start < end:
        next_month = (start + timedelta(days=31)).replace(day=1)
        if hourly:
            name, following = hour_name(start), start + HOUR
        elif start.day == 1 and next_month <= end:
            name, following = f"{start:%Y-%m}", next_month
        else:
            name, following = f"{start:%Y-%m-%d}", start + timedelta(days=1)
        yield name, start, following
        start = following


def _lines(events: pl.DataFrame) -> bytes:
    owner = pl.col("repo").str.split("/").list.first()
    head = pl.struct(
        pl.col("event_id").cast(pl.String).alias("id"),
        "type",
        actor=pl.struct(id="actor_id", login="actor"),
        repo=pl.struct(id="repo_id", name="repo"),
    )
    org = pl.when(owner.str.starts_with(catalogue.ORGANIZATION_PREFIX)).then(
        ',"org":' + pl.struct(login=owner).struct.json_encode()
    )
    line = pl.concat_str(
        head.struct.json_encode().str.strip_suffix("}"),
        ',"payload":' + _payload(),
        pl.col("created_at").dt.strftime(',"public":true,"created_at":"%Y-%m-%dT%H:%M:%SZ"'),
        org.otherwise(pl.lit("")),
        pl.lit("}\n"),
    )
    return events.select(line.str.join("")).item().encode()


def _payload() -> pl.Expr:
    kind, action, repo_id = pl.col("type"), pl.col("action"), pl.col("repo_id")
    description = catalogue.description(repo_id)
    profile = pl.struct(
        id=repo_id,
        full_name="repo",
        description=description,
        language=catalogue.topic_of(repo_id, "language"),
    )
    pull_request = pl.struct(
        action.replace("merged", "closed"),
        pull_request=pl.struct(merged=action == "merged", base=pl.struct(repo=profile)),
    )
    return (
        pl.when(kind.str.starts_with("PullRequest"))
        .then(pull_request.struct.json_encode())
        .when(kind == "CreateEvent")
        .then(pl.struct("ref_type", description=description).struct.json_encode())
        .when(pl.col("ref_type").is_not_null())
        .then(pl.struct("ref_type").struct.json_encode())
        .when(action.is_not_null())
        .then(pl.struct("action").struct.json_encode())
        .when(kind == "PushEvent")
        .then(pl.lit('{"size":1,"ref":"refs/heads/main"}'))
        .otherwise(pl.lit("{}"))
    )
