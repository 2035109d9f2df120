from collections import Counter

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from storage.cohort import Cohort
from storage.store import draft, parts
from storage.store.store import Store
from storage.workspace import Workspace
from tests.storage.store.batches import (
    archive,
    assert_same,
    batch,
    counts,
    covered,
    covers,
    day,
    event,
    table,
)

ALL = Cohort()


def test_an_id_is_one_event_only_with_its_type_and_time(store):
    rows = [
        event("a/a", 1, event_id=7),
        event("a/a", 1, event_id=7),
        event("a/a", 1, "WatchEvent", event_id=7),
        event("a/a", 2, event_id=7),
        event(None, 2, event_id=8),
    ]
    assert store.add(archive("hour", rows, skipped=2)) == (7, 3, 1, 3)
    assert counts(store.select(ALL, day(10))) == {"a/a": 3}


def test_identical_rows_of_one_table_are_distinct_and_a_second_import_adds_nothing(store):
    rows = [event("a/a", 1, actor="ann")] * 3
    assert store.add(table("one", rows)).stored == 3
    assert store.add(table("one", rows)) == (3, 0, 3, 0)
    assert store.add(table("copy", rows)) == (3, 0, 3, 0)
    assert store.add(table("longer", [*rows, rows[0]])) == (4, 1, 3, 0)
    assert counts(store.select(ALL, day(10))) == {"a/a": 4}


def test_a_table_without_ids_or_actions_repeats_one_that_has_them(store):
    bare = [event("A/a", 1, "IssuesEvent", actor="Ann")] * 2
    actions = [{**bare[0], "action": action} for action in ("opened", "closed")]
    ids = [{**row, "event_id": n, "repo_id": 5, "repo": "a/a"} for n, row in enumerate(actions)]
    assert [
        store.add(table(str(n), rows)).stored for n, rows in enumerate([bare, ids, actions])
    ] == [
        2,
        0,
        0,
    ]
    assert store.select(ALL, day(10)).events["action"].to_list() == ["closed", "opened"]


def test_replacing_a_source_keeps_the_events_that_another_also_has(store):
    shared, own = event("a/a", 1, event_id=1), event("a/a", 2, event_id=2)
    store.add(table("first", [shared, own]))
    store.add(table("second", [shared]))
    store.compact()
    version = store.version()
    assert store.add(table("first", [event("a/a", 3, event_id=3)]), replace=True).stored == 1
    assert store.version() != version
    replaced = store.select(ALL, day(10))
    assert replaced.events["created_at"].to_list() == [day(1), day(3)]
    store.compact()
    assert_same(store.select(ALL, day(10)), replaced)
    assert pl.read_parquet(store.root / "events").height == 2


def test_one_kind_is_read_for_each_repository_type_and_interval(store):
    def daily(actor, **ids):
        return [
            event("a/a", n + 0.5, type, actor=actor, **ids)
            for n in range(9)
            for type in ("PushEvent", "WatchEvent")
        ]

    store.add(table("table", daily("table"), 0, 9))
    store.add(archive("hours", daily("archive", repo_id=1)[4:14], 2, 7))
    pushes = covers(5, 8, repo_id=1, type="PushEvent")
    store.add(batch("fetch", "api", daily("api", repo_id=1)[10:16:2], [pushes]))
    selection = store.select(ALL, day(10))
    read = {
        t: selection.events.filter(type=t)["actor"].to_list() for t in ("PushEvent", "WatchEvent")
    }
    assert read["PushEvent"] == ["table"] * 2 + ["archive"] * 3 + ["api"] * 3 + ["table"]
    assert read["WatchEvent"] == ["table"] * 2 + ["archive"] * 5 + ["table"] * 2
    assert covered(selection, "a/a") == [(0, 9)]
    assert covered(selection, "a/a", "ForkEvent") == [(2, 7)]


def test_the_archive_does_not_silence_a_table_that_knows_a_repository_by_a_later_name(store):
    store.add(archive("hours", [event("old/name", 1, repo_id=1)]))
    store.add(table("crawl", [event("new/name", 1)]))
    assert counts(store.select(Cohort(repo=["new/name"]), day(10))) == {"new/name": 1}


ROW = st.tuples(st.sampled_from(["a/a", "b/b"]), st.sampled_from([0, 1, 40]), st.sampled_from("xy"))


@pytest.mark.parametrize("with_ids", [False, True])
@settings(max_examples=15, derandomize=True, deadline=None)
@given(tables=st.lists(st.lists(ROW, min_size=1, max_size=8), min_size=1, max_size=3))
def test_tables_unite_as_multisets_whatever_the_slices(tmp_path_factory, with_ids, tables):
    store = Store(Workspace(tmp_path_factory.mktemp("store")))
    expected = Counter()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(parts, "SLICE_ROWS", 4)
        patch.setattr(draft, "_CHUNK_ROWS", 5)
        for number, rows in enumerate(tables):
            events = [
                event(repo, when, actor=actor, event_id=ord(actor) if with_ids else None)
                for repo, when, actor in rows
            ]
            held = expected.total()
            expected |= Counter(set(rows) if with_ids else rows)
            tally = store.add(table(str(number), events, 0, 41))
            assert (tally.read, tally.stored) == (len(rows), expected.total() - held)
        store.compact()
        found = store.select(ALL, day(41)).events.select("key", "created_at", "actor")
    assert Counter(found.rows()) == {(r, day(d), a): n for (r, d, a), n in expected.items()}
