"""A lost catalog or a damaged file loses nothing more, is named, and can be mended."""

import shutil

import polars as pl
import pytest

from storage.cohort import Cohort
from storage.errors import InputError
from storage.schema import DAILY, USER_FACTS, Batch
from storage.store.store import Store
from tests.storage.store.batches import (
    archive,
    assert_same,
    batch,
    covered,
    covers,
    day,
    event,
    frame,
    table,
)

# The first two share January's file. The third has February's, with the end of the first.
SOURCES = {
    "a.csv": lambda: table("a.csv", [event("o/a", n // 2) for n in range(80)], 0, 40),
    "b.csv": lambda: table("b.csv", [event("o/b", n) for n in range(20)], 0, 20),
    "hour": lambda: archive("hour", [event("o/c", 35, event_id=n) for n in range(9)], 35, 36),
}
PROFILES = Batch(
    "users.csv",
    "table",
    user_facts=frame(USER_FACTS, [{"actor": "ada", "timeless": True, "country": "NZ"}]),
)


def command(store, *names, replace=False):
    """Adds sources as a command does: through a fresh `Store`, with a compaction at the end."""
    fresh = Store(store.workspace)
    tallies = [fresh.add(SOURCES[name](), replace) for name in names]
    fresh.compact()
    return tallies


def files(store):
    return {path: path.read_bytes() for path in store.root.rglob("*.parquet")}


def history(store):
    return store.select(Cohort(), day(40))


def january(store):
    (path,) = (store.root / "events" / "month=2023-01").iterdir()
    return path


def cut(path):
    path.write_bytes(path.read_bytes()[:300])


def corrupt(path):
    content = path.read_bytes()
    path.write_bytes(content[:4] + b"\xff" * 600 + content[604:])


@pytest.mark.parametrize("fault", ["missing", "empty", "older", "older, before a merge"])
def test_a_catalog_that_lacks_files_loses_none_and_a_repair_recovers_them(store, fault):
    catalog = store.root / "catalog.sqlite"
    store.add(PROFILES)
    command(store, "b.csv")
    old = catalog.read_bytes()
    command(store, *(["hour"] if fault == "older" else SOURCES))
    whole, before = history(store), files(store)
    catalog.unlink()
    if fault != "missing":
        catalog.write_bytes(b"" if fault == "empty" else old)

    for attempt in (store.summary, lambda: command(store, "b.csv")):
        with pytest.raises(InputError, match=r"catalog\.sqlite is .*gitevolve repair"):
            attempt()
    assert files(store) == before

    store.repair()
    assert history(store).events.equals(whole.events)
    assert pl.read_parquet(store.root / "user_facts")["country"].to_list() == ["NZ"]
    assert store.repair().unlisted_files == 0


def test_a_repair_counts_a_merged_file_and_its_originals_once(store, tmp_path):
    for source in SOURCES.values():
        store.add(source())
    shutil.copytree(store.root / "events", tmp_path / "originals")
    store.compact()
    shutil.copytree(tmp_path / "originals", store.root / "events", dirs_exist_ok=True)
    (store.root / "catalog.sqlite").unlink()
    assert store.repair().recovered_events == 80 + 20 + 9


def test_a_users_own_file_in_the_store_is_left_alone(store):
    command(store, "a.csv")
    (own := store.root / "events" / "mine.parquet").write_text("mine")
    command(store, "b.csv")
    assert own.read_text() == "mine"


@pytest.mark.parametrize("replace", [False, True])
@pytest.mark.parametrize("damage", [cut, corrupt, lambda path: path.unlink()])
def test_a_damaged_file_is_named_and_adding_its_sources_mends_it(store, tmp_path, damage, replace):
    command(store, *SOURCES)
    whole, summary, path = history(store), store.summary(), january(store)
    damage(path)
    for attempt in (lambda: store.export(Cohort(), tmp_path / "out.csv"), store.summary):
        with pytest.raises(InputError, match=rf"{path.name}.* came from a\.csv, b\.csv\. "):
            attempt()
    with pytest.raises(InputError, match=r"is stored\. .* came from b\.csv\. "):
        command(store, "a.csv", replace=replace)
    assert command(store, "b.csv", replace=replace)[0].stored == 20
    assert_same(history(store), whole)
    assert (store.summary().holdings, store.summary().gaps) == (summary.holdings, summary.gaps)


def test_a_file_that_is_put_back_counts_again(store, tmp_path):
    command(store, "a.csv", "b.csv")
    path = january(store)
    path.rename(tmp_path / "away")
    with pytest.raises(InputError, match="is missing"):
        command(store, "hour")
    (tmp_path / "away").rename(path)
    assert history(store).events.height == 80 + 20 + 9


def test_rows_that_are_given_up_become_a_gap_until_they_are_added_again(store):
    command(store, *SOURCES)
    whole = history(store)
    cut(january(store))
    assert store.repair().given_up == ["a.csv", "b.csv"]
    ((start, end),) = covered(history(store), "o/a")
    assert (start, end) == (pytest.approx(29), 40)
    assert [name for name, source in store.sources().items() if source.lost] == ["a.csv", "b.csv"]
    command(store, "a.csv", "b.csv")
    assert history(store).events.equals(whole.events)
    assert not any(source.lost for source in store.sources().values())


def test_a_source_that_comes_back_in_part_keeps_the_rest_and_covers_no_lost_day(store):
    def fetched(first, last):
        rows = [event("o/a", n, event_id=n, repo_id=1) for n in range(first, last)]
        return batch("github/repos/1", "api", rows, [covers(first, last, repo_id=1, repo="o/a")])

    store.add(fetched(0, 40))
    cut(january(store))
    with pytest.raises(InputError, match=r"o/a \(fetched\)"):
        store.summary()
    Store(store.workspace).add(fetched(20, 30))
    assert covered(history(store), "o/a") == [(20, 40)]
    assert history(store).events.height == store.sources()["github/repos/1"].events == 20


def test_fetching_lost_events_again_keeps_the_star_history(store):
    rows, coverage = [event("o/a", 1, event_id=1)], [covers(0, 2, repo="o/a", type="PushEvent")]
    stars = frame(DAILY, [{"repo": "o/a", "type": "WatchEvent", "day": day(1).date(), "count": 4}])
    store.add(batch("github/repos/1", "api", rows, coverage, daily=stars))
    january(store).unlink()
    Store(store.workspace).add(batch("github/repos/1", "api", rows, coverage))
    assert store.daily_counts(Cohort())["stars"].to_list() == [4]


def test_lost_profiles_are_named_and_mended(store):
    command(store, "a.csv")
    store.add(PROFILES)
    cut(next((store.root / "user_facts").iterdir()))
    with pytest.raises(InputError, match=r"facts about users there came from users\.csv\. "):
        store.summary()
    Store(store.workspace).add(PROFILES)
    assert store.summary().rows == {"user_facts": 1}


@pytest.mark.parametrize("name", ["hour", "users.csv"])
def test_nothing_never_replaces_something(store, name):
    command(store, "hour")
    store.add(PROFILES)
    before = files(store)
    with pytest.raises(InputError, match="no usable record"):
        store.add(Batch(name, store.sources()[name].kind, skipped=3), replace=True)
    assert files(store) == before
