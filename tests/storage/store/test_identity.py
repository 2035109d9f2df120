import pytest

from storage.cohort import Cohort
from storage.schema import REPO_FACTS, USER_FACTS
from tests.storage.store.batches import (
    archive,
    batch,
    counts,
    covered,
    covers,
    day,
    event,
    frame,
    table,
)

RENAMED = [event("old/Name", 1, repo_id=1), event("New/name", 5, repo_id=1)]


@pytest.mark.parametrize(
    "cohort",
    [
        Cohort(repo=["OLD/name"]),
        Cohort(repo=["https://github.com/new/NAME"]),
        Cohort(owner=["Old"]),
        Cohort(owner=["https://github.com/new/"]),
    ],
)
def test_a_renamed_repository_is_found_whole_under_any_name(store, cohort):
    store.add(archive("hours", [*RENAMED, event("other/repo", 1, repo_id=2)]))
    assert counts(store.select(cohort, day(10))) == {"New/name": 2}
    assert counts(store.select(cohort, day(3))) == {"old/Name": 1}


def test_a_reused_name_merges_nothing_and_rows_without_ids_go_to_its_bearer(store):
    seen = [event("a/a", 11, repo_id=1), event("a/a", 15, repo_id=2)]
    store.add(archive("hours", seen, 10, 16))
    store.add(table("own", [event("A/A", 2), event("a/a", 17), event("a/a", 18)], 0, 20))
    selection = store.select(Cohort(repo=["a/a"]), day(20))
    assert selection.repos["key"].to_list() == ["1", "2"]
    assert counts(selection) == {"a/a#1": 2, "a/a": 3}


def test_rows_under_a_former_name_are_not_taken_from_its_next_bearer(store):
    store.add(archive("hours", [*RENAMED, event("old/name", 7, repo_id=2)]))
    store.add(table("own", [event("old/name", -3), event("old/name", 12)], -5, 15))
    assert counts(store.select(Cohort(repo=["new/name"]), day(15))) == {"New/name": 3}


def test_a_filter_by_name_stops_covering_a_repository_that_is_renamed(store):
    store.add(archive("all", RENAMED, 0, 6))
    store.add(batch("filtered", "archive", [], [covers(6, 9, repo="old/name")]))
    assert covered(store.select(Cohort(), day(20)), "New/name") == [(0, 6)]
    store.add(batch("by owner", "archive", [], [covers(9, 12, owner="NEW")]))
    assert covered(store.select(Cohort(), day(20)), "New/name") == [(0, 6), (9, 12)]


def test_a_profile_links_an_old_name_to_its_repository(store):
    moved = {"repo_id": 1, "repo": "old/name", "observed_at": day(30), "timeless": True}
    fetched = [event("new/name", 11, repo_id=1)]
    facts = frame(REPO_FACTS, [moved])
    store.add(batch("fetch", "api", fetched, [covers(10, 20, repo_id=1)], repo_facts=facts))
    store.add(table("own", [event("old/name", 1)]))
    assert counts(store.select(Cohort(repo=["old/name"]), day(20))) == {"new/name": 2}


def test_a_renamed_user_stays_one_actor_and_gets_the_profile_of_the_new_login(store):
    rows = [event("a/a", n, actor_id=9, actor=login) for n, login in enumerate(["ann", "anna"])]
    facts = frame(USER_FACTS, [{"actor": "ANNA", "timeless": True, "country": "de"}])
    store.add(archive("hours", rows, user_facts=facts))
    selection = store.select(Cohort(), day(10))
    assert selection.events["actor"].to_list() == ["ann", "ann"]
    assert selection.users.select("actor", "country").rows() == [("ann", "de")]
