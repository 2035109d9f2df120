import polars as pl
import pytest

from storage.cohort import Cohort
from storage.tables.events import read_events
from tests.storage.store.batches import archive, batch, counts, covers, day, event, table

HOUSEKEEPING = [
    ("WatchEvent", "deleted"),
    ("IssuesEvent", "labeled"),
    ("IssuesEvent", "unassigned"),
    ("IssuesEvent", "milestoned"),
    ("PullRequestEvent", "synchronize"),
    ("PullRequestEvent", "review_requested"),
    ("IssueCommentEvent", "edited"),
]
ACTIVITY = [
    ("WatchEvent", "started"),
    ("WatchEvent", None),
    ("IssuesEvent", "opened"),
    ("IssuesEvent", "reopened"),
    ("IssuesEvent", "filed"),
    ("PullRequestEvent", "merged"),
    ("IssueCommentEvent", "created"),
    ("DeleteEvent", "deleted"),
]


def events(repo, kinds):
    return [event(repo, 1 + n / 99, type, action=action) for n, (type, action) in enumerate(kinds)]


@pytest.mark.parametrize("kind", ["archive", "api", "table"])
def test_housekeeping_is_stored_and_exported_but_not_counted(store, tmp_path, kind):
    rows = events("a/a", ACTIVITY + HOUSEKEEPING) + events(
        "a/tidy", HOUSEKEEPING * 3 + ACTIVITY[:1]
    )
    store.add(batch("source", kind, rows, [covers(0, 10)]))
    selection = store.select(Cohort(repo=["a/a"]), day(10))
    assert selection.events.select("type", "action").rows() == ACTIVITY
    assert store.daily_counts(Cohort(repo=["a/a"]))["stars"].sum() == 2
    assert counts(store.select(Cohort(top=1), day(10))) == {"a/a": len(ACTIVITY)}
    assert store.export(Cohort(), tmp_path / "all.parquet") == len(rows)


def test_ghost_is_unknown_even_with_an_id(store):
    actors = [(10137, "ghost"), (10137, None), (None, "Ghost"), (1, "ada")]
    rows = [event("a/a", n, actor_id=id_, actor=login) for n, (id_, login) in enumerate(actors)]
    store.add(archive("hour", rows))
    assert store.select(Cohort(), day(10)).events["actor"].to_list() == [None, None, None, "ada"]


def test_a_table_gives_one_bot_whatever_its_spelling(store, tmp_path):
    bots = ["Tool[Bot]", "app/tool", "7+tool[bot]@users.noreply.github.com"]
    rows = [event("a/a", n, actor=name) for n, name in enumerate([*bots, "talbot"])]
    pl.DataFrame(rows).write_csv(tmp_path / "events.csv")
    store.add(read_events(tmp_path / "events.csv"))
    actors = store.select(Cohort(), day(10)).events["actor"]
    assert actors.to_list() == ["tool[bot]"] * 3 + ["talbot"]


def test_one_event_under_two_spellings_counts_once(store):
    store.add(table("gh", [event("a/a", 1, actor="app/tool")]))
    assert store.add(table("api", [event("a/a", 1, actor="tool[bot]")])).duplicates == 1
    assert counts(store.select(Cohort(), day(10))) == {"a/a": 1}
