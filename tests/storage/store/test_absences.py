import polars as pl

from storage.cohort import Cohort
from storage.schema import REPO_FACTS
from tests.storage.store.batches import archive, day, event, frame


def test_every_name_asked_for_is_either_selected_or_absent(store, tmp_path):
    renamed = [event("o/old", 1, repo_id=1), event("o/new", 8, repo_id=1)]
    store.add(
        archive("a", [*renamed, event("o/held", 1, repo_id=2), event("o/late", 8, repo_id=3)])
    )
    names = ["https://github.com/O/Held", "o/new", "o/late", "No/Such"]
    named = Cohort(repo=names)
    assert store.absent(named, day(5)) == ["No/Such", "o/late"]
    assert set(store.select(store.drop_unknown_repos(named), day(5)).repos["repo"]) == {
        "o/held",
        "o/old",
    }

    (file := tmp_path / "list.txt").write_text("\n".join(names))
    listed = Cohort(repos_file=file)
    assert store.absent(listed, day(5)) == ["No/Such", "o/late", "o/new"]
    assert set(store.select(listed, day(5)).repos["repo"]) == {"o/held"}
    assert store.absent(listed, day(10)) == ["No/Such"]


def test_a_cohort_of_unknown_names_does_not_become_the_whole_store(store):
    store.add(archive("a", [event("o/r", 1)]))
    assert store.drop_unknown_repos(Cohort(repo=["no/such"])) == Cohort(repo=["no/such"])


def test_a_state_learned_after_the_origin_counts_only_if_the_latest_is_wanted(store):
    states = [
        ("o/a", 3, "archived"),
        ("o/b", 7, "gone"),
        ("o/c", 2, "archived"),
        ("o/c", 4, "active"),
    ]
    facts = [{"repo": repo, "observed_at": day(at), "state": state} for repo, at, state in states]
    keys = pl.Series(["o/a", "o/b", "o/c"])
    store.add(archive("a", [event(key, 1) for key in keys], repo_facts=frame(REPO_FACTS, facts)))
    assert store.closed(keys, day(5), latest=False) == {"o/a": "archived"}
    assert store.closed(keys, day(5), latest=True) == {"o/a": "archived", "o/b": "gone"}


def test_a_closed_repository_without_events_is_found_by_its_name(store):
    fact = {"repo_id": 7, "repo": "O/Idle", "observed_at": day(3), "state": "archived"}
    store.add(archive("a", [event("o/r", 1, repo_id=1)], repo_facts=frame(REPO_FACTS, [fact])))
    assert store.absent(Cohort(repo=["o/idle"]), day(5)) == ["o/idle"]
    assert store.closed(pl.Series(["1", "o/idle"]), day(5), latest=False) == {"o/idle": "archived"}
