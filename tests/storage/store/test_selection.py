import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import polars as pl
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from storage.cohort import Cohort
from storage.errors import InputError
from storage.schema import DAILY, PAPER_TYPES, REPO_FACTS, USER_FACTS, Batch
from storage.store.store import Store
from storage.tables.events import read_events
from storage.workspace import Workspace
from tests.shared_data import shared
from tests.storage.store.batches import (
    archive,
    assert_same,
    batch,
    covered,
    covers,
    cut,
    day,
    event,
    frame,
    table,
)

ALL = Cohort()


def test_an_empty_store_says_so_and_is_not_created(store):
    assert (store.sources(), store.version()) == ({}, "empty")
    with pytest.raises(InputError, match="holds no events"):
        store.end(ALL)
    assert not store.root.exists()


def test_a_store_of_another_format_is_refused(store):
    store.add(archive("hours", [event("a/a", 1)]))
    with closing(sqlite3.connect(store.root / "catalog.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    for use in (store.sources, lambda: store.add(archive("more", [event("a/a", 2)]))):
        with pytest.raises(InputError, match="has format 99"):
            use()


def test_files_are_partitioned_by_the_events_utc_month(store):
    store.add(archive("hours", [event("a/a", 30 - 1e-6), event("a/a", 30)]))
    stored = pl.read_parquet(store.root / "events", hive_partitioning=True).sort("created_at")
    assert stored["month"].to_list() == ["2023-01", "2023-02"]


def test_a_generator_may_fill_in_the_batch_and_sources_give_it_back(store):
    whole = table("name", [event("a/a", 1)], notes={"etag": "1", "filter": "x"})
    late = Batch("unknown", "table")

    def events():
        yield from whole.events
        late.source, late.coverage, late.notes = whole.source, whole.coverage, whole.notes

    late.events = events()
    store.add(late)
    store.add(Batch("name", "table", notes={"filter": ""}))
    (source,) = store.sources("na").values()
    assert (source.name, source.events, source.notes) == ("name", 1, {"etag": "1"})
    assert source.coverage.equals(whole.coverage)


def test_coverage_names_types_and_holds_every_event(store):
    rows = [event("a/a", 1, "GollumEvent"), event("a/a", 3.5), event("b/b", 4.5)]
    store.add(archive("early", rows, 0, 3))
    store.add(archive("late", [], 4, 5.5))
    selection = store.select(ALL, day(10))
    assert set(selection.coverage["type"]) == {*PAPER_TYPES, "GollumEvent"}
    assert covered(selection, "a/a") == [(0, 3), (4, 5.5)]
    assert selection.events["created_at"].to_list() == [day(1), day(4.5)]
    assert store.end(ALL) == day(5)


@pytest.mark.parametrize(("label", "expected"), [(None, [(0, 5)]), ("export", [(0, 10)])])
def test_shards_of_one_export_cover_each_others_repositories(store, label, expected):
    store.add(table("first", [event("a/a", 1)], 0, 5, shard_of=label))
    store.add(table("second", [event("b/b", 6)], 5, 10, shard_of=label))
    assert covered(store.select(ALL, day(10)), "a/a") == expected


def test_counts_need_an_earlier_date_and_timeless_facts_do_not(store):
    def fact(when, **values):
        return {"repo": "A/a", "actor": "ann", "observed_at": day(when), **values}

    facts = [
        fact(1, language="C", followers=1, state="active"),
        fact(6, language="Go", description="later", followers=6),
        fact(9, timeless=True, language="R", owner_type="User", state="gone"),
        fact(9, timeless=True, country="fr", followers=9),
    ]
    profiles = {"repo_facts": frame(REPO_FACTS, facts), "user_facts": frame(USER_FACTS, facts)}
    store.add(archive("hours", [event("a/a", 1, repo_id=1, actor="ann")], **profiles))
    for before, repo, user in [
        (5, (None, "C", "User", "active"), ("fr", 1)),
        (10, ("later", "R", "User", "gone"), ("fr", 9)),
    ]:
        selection = store.select(ALL, day(before))
        assert selection.repos["description", "language", "owner_type", "state"].rows() == [repo]
        assert selection.users["country", "followers"].rows() == [user]


def test_daily_counts_tell_zero_from_unobserved_and_take_the_latest_report(store):
    def stars(count):
        row = {"repo_id": 1, "repo": "a/a", "type": "WatchEvent", "count": count}
        return frame(DAILY, [{**row, "day": day(n).date()} for n in (1, 4)])

    rows = [event("a/a", n, "WatchEvent", repo_id=1) for n in (0, 0.5, 1, 3.2)]
    store.add(archive("hours", [*rows, event("a/a", 1, "ForkEvent", repo_id=1)], 0, 3.5))
    store.add(Batch("fetch 1", "api", daily=stars(9)))
    store.add(Batch("fetch 2", "api", daily=stars(7)))
    expected = [(0, 2, 0), (1, 7, 1), (2, 0, 0), (4, 7, None)]
    expected = [("a/a", day(n).date(), *values) for n, *values in expected]
    assert store.daily_counts(ALL).rows() == expected
    assert store.daily_counts(ALL, day(2)).rows() == expected[:2]


ROW = st.fixed_dictionaries(
    {
        "repo": st.sampled_from(["a/a", "A/a", "a/b", "c/c"]),
        "repo_id": st.sampled_from([None, 1, 2]),
        "created_at": st.integers(0, 9).map(day),
        "type": st.sampled_from(["PushEvent", "WatchEvent", "GollumEvent"]),
        "actor": st.sampled_from([None, "ann", "bo"]),
        "actor_id": st.sampled_from([None, 1]),
        "description": st.sampled_from([None, "x", "y"]),
    }
)
SOURCE = st.tuples(
    st.sampled_from(["archive", "api", "table"]), st.lists(ROW, min_size=1, max_size=8)
)
SEED_FACT = {"repo": "z/z", "description": "x", "timeless": True}
COHORT = st.sampled_from([ALL, Cohort(top=1), Cohort(sample=2), Cohort(description="x|y")])


# Shrinking would build hundreds of stores.
@settings(max_examples=25, derandomize=True, deadline=None, phases=[Phase.generate])
@given(st.lists(SOURCE, min_size=1, max_size=3), COHORT, st.sampled_from([3, 5.5, 8]))
def test_a_store_cut_at_the_origin_gives_the_same_selection(tmp_path_factory, sources, cohort, n):
    batches = [table("seed", [event("z/z", 0)], repo_facts=frame(REPO_FACTS, [SEED_FACT]))]
    for number, (kind, rows) in enumerate(sources):
        facts = frame(REPO_FACTS, [{**row, "observed_at": row["created_at"]} for row in rows])
        subject = {"repo": rows[0]["repo"]} if number else {}
        batches.append(
            table(str(number), rows, repo_facts=facts)
            if kind == "table"
            else batch(str(number), kind, rows, [covers(number, 10, **subject)], repo_facts=facts)
        )
    whole, earlier = (Store(Workspace(tmp_path_factory.mktemp("store"))) for _ in range(2))
    for each in batches:
        whole.add(each)
    for each in reversed(batches):
        earlier.add(cut(each, day(n)))
    whole.compact()
    assert_same(whole.select(cohort, day(n)), earlier.select(cohort, day(n)))


def test_real_tables_keep_their_events_and_end_each_in_its_own_time(store):
    for name in ("posit.parquet", "numfocus.csv"):
        store.add(read_events(shared(f"data/events/{name}")))
    end = store.end(ALL)
    selection = store.select(ALL, end)
    assert selection.repos.height == 404 + 8
    assert selection.events.height == pytest.approx(595_391 + 19_378, abs=20)  # strays in gaps
    assert end == datetime(2026, 6, 22, tzinfo=UTC)
    assert store.end(Cohort(owner=["numpy"])) == datetime(2024, 12, 1, tzinfo=UTC)
    stars = selection.repos.join(selection.coverage.filter(type="WatchEvent"), on="scope")
    ends = dict(stars.group_by("repo").agg(pl.max("end").dt.strftime("%Y-%m")).rows())
    assert ends["tidyverse/ggplot2"] == ends["posit-dev/positron"] == "2026-02"
    assert ends["rstudio/shiny"] == "2026-06"


def test_profiles_can_be_those_of_an_earlier_moment(store):
    facts = [{"actor": "ada", "observed_at": day(n), "followers": n} for n in (2, 6)]
    store.add(archive("hour", [event("a/a", 8, actor="Ada")], user_facts=frame(USER_FACTS, facts)))
    assert store.select(Cohort(), day(9)).users["followers"].to_list() == [6]
    earlier = store.select(Cohort(), day(9), profiles_before=day(4))
    assert (earlier.users["followers"].to_list(), earlier.events.height) == ([2], 1)


def test_recent_events_are_counted_once_and_only_in_their_period(store):
    rows = [event("a/a", n, event_id=n) for n in range(9)] + [event("b/b", 1, event_id=99)]
    store.add(archive("hour", [*rows, event("a/a", 6, "GollumEvent", event_id=98)]))
    store.add(archive("copy", rows))
    assert store.recent_events(Cohort(), day(5), day(8)).rows() == [("a/a", 3), ("b/b", 0)]


def test_a_store_with_only_daily_counts_gives_them(store):
    rows = [{"repo": "a/a", "type": "WatchEvent", "day": day(1).date(), "count": 4}]
    store.add(Batch("stars", "api", daily=frame(DAILY, rows)))
    assert store.daily_counts(Cohort()).rows() == [("a/a", day(1).date(), 4, None)]
