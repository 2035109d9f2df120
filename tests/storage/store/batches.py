"""Small batches for tests of the store. Days are numbered from 2023-01-02, a Monday."""

from dataclasses import fields, replace
from datetime import UTC, datetime, timedelta

import polars as pl
from polars.testing import assert_frame_equal

from storage.schema import COVERAGE, EVENTS, VOLUME, Batch, Selection

START = datetime(2023, 1, 2, tzinfo=UTC)


def day(number):
    return START + timedelta(days=number)


def frame(schema, rows):
    return pl.DataFrame([{name: row.get(name) for name in schema} for row in rows], schema)


def event(repo, when, type="PushEvent", **others):
    return {"repo": repo, "created_at": day(when), "type": type, **others}


def covers(start, end, **subject):
    return {"start": day(start), "end": day(end), **subject}


def volume_of(events):
    hours = events.group_by(pl.col("created_at").dt.truncate("1h").alias("hour"), "type")
    return hours.len("count").cast(VOLUME)


def batch(source, kind, events, coverage, **others):
    events = frame(EVENTS, events) if isinstance(events, list) else events
    others.setdefault("volume", volume_of(events))
    return Batch(source, kind, [events], frame(COVERAGE, coverage), **others)


def archive(source, events, start=0, end=10, **others):
    return batch(source, "archive", events, [covers(start, end)], **others)


def table(source, events, start=0, end=10, **others):
    """Covers its own repositories and types."""
    events = frame(EVENTS, events) if isinstance(events, list) else events
    pairs = events.select("repo_id", "repo").unique().join(events[["type"]].unique(), how="cross")
    coverage = [covers(start, end, **pair) for pair in pairs.iter_rows(named=True)]
    return batch(source, "table", events, coverage, **others)


def cut(whole, before):
    """The batch as it would be had nothing from `before` on happened."""
    known = (pl.col("observed_at") < before) | pl.col("timeless")
    return replace(
        whole,
        events=[piece.filter(pl.col("created_at") < before) for piece in whole.events],
        coverage=whole.coverage.filter(pl.col("start") < before).with_columns(
            pl.col("end").clip(upper_bound=before)
        ),
        volume=whole.volume.filter(pl.col("hour") < before),
        daily=whole.daily.filter(pl.col("day") < before.date()),
        repo_facts=whole.repo_facts.filter(known),
        user_facts=whole.user_facts.filter(known),
    )


def covered(selection, repo, type="PushEvent"):
    """A repository's intervals, in day numbers."""
    (scope,) = selection.repos.filter(repo=repo)["scope"]
    rows = selection.coverage.filter(scope=scope, type=type).select("start", "end").rows()
    return [tuple((time - START) / timedelta(days=1) for time in row) for row in rows]


def counts(selection):
    return dict(selection.events.join(selection.repos, on="key")["repo"].value_counts().rows())


def assert_same(left, right):
    for field in fields(Selection):
        assert_frame_equal(getattr(left, field.name), getattr(right, field.name))
