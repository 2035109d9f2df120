import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl
import pytest

from storage.cohort import Cohort
from storage.errors import InputError
from storage.store.intervals import LATEST
from storage.store.snapshot import opened
from storage.store.store import Store
from storage.workspace import Workspace
from tests.storage.store.batches import archive, assert_same, day, event
from tests.storage.store.writer import fill

CHECKOUT = Path(__file__).parents[3]
WRITER = [sys.executable, "-m", "tests.storage.store.writer"]


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    store = Store(Workspace(tmp_path_factory.mktemp("clean")))
    fill(store)
    selection = store.select(Cohort(), day(40))
    assert selection.events.height == 600
    return selection


def run(command):
    return subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True, check=False)


def assert_recovers(store, clean):
    if store.sources():
        assert store.summary().events in (300, 500, 400, 600)  # the totals after each whole add
    fill(store)
    assert_same(store.select(Cohort(), day(40)), clean)
    with opened(store.root) as snapshot:
        listed = {store.root / part.path for part in snapshot.parts}
    assert set(store.root.rglob("*.parquet")) == listed


@pytest.fixture(scope="module")
def steps(tmp_path_factory):
    return len(run([*WRITER, tmp_path_factory.mktemp("counted"), "die-at", "0"]).stdout)


@pytest.mark.parametrize("progress", [0.01, 0.15, 0.3, 0.4, 0.5, 0.6, 0.75, 0.9, 1])
def test_a_killed_writer_leaves_a_store_that_a_rerun_completes(store, clean, steps, progress):
    step = round(progress * steps)
    assert run([*WRITER, store.workspace.root, "die-at", str(step)]).returncode == -signal.SIGKILL
    assert_recovers(store, clean)


@pytest.mark.parametrize("size", [2_000, 20_000])  # stops a Parquet file, and the catalog
def test_a_refused_write_gets_a_message_and_loses_nothing(store, clean, size):
    ran = run([*WRITER, store.workspace.root, "file-limit", str(size)])
    assert ran.stderr.startswith("Could not write to")
    assert_recovers(store, clean)


@pytest.mark.parametrize("kilobytes", [64, 136, 160])
def test_a_full_disk_gets_a_message_and_loses_nothing(store, clean, tmp_path, kilobytes):
    (disk := tmp_path / "disk").mkdir()
    mount = f'mount -t tmpfs -o size={kilobytes}k none "$0"'
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    if not shutil.which("unshare") or run([*private, mount, disk]).returncode:
        pytest.skip("needs a private mount namespace, to make a small disk")
    script = f'{mount} && out=$1 && shift && "$@" "$0"; cp -r "$0" "$out"'
    ran = run([*private, script, disk, store.workspace.root, *WRITER])
    assert ran.stderr.startswith("Could not write to")
    assert "full" in ran.stderr or "No space" in ran.stderr
    assert_recovers(store, clean)


def test_writers_at_once_give_the_events_of_one(store, clean):
    writers = [subprocess.Popen([*WRITER, store.workspace.root], cwd=CHECKOUT) for _ in range(3)]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert_same(store.select(Cohort(), day(40)), clean)


def test_copies_added_at_once_are_counted_as_new_only_once(store):
    rows = [event("a/a", n / 100, event_id=n) for n in range(500)]
    with ThreadPoolExecutor(4) as pool:
        tallies = pool.map(store.add, [archive(name, rows) for name in "abcd"])
    assert sorted(tally.stored for tally in tallies) == [0, 0, 0, 500]


def test_a_reader_keeps_its_view_through_a_replacement_and_compaction(store):
    store.add(archive("hour", [event("a/a", 1)]))
    with opened(store.root) as snapshot:
        store.add(archive("hour", [event("b/b", 1)]), replace=True)
        store.compact()
        assert snapshot.events(LATEST).collect()["repo"].to_list() == ["a/a"]
    store.compact()
    assert pl.read_parquet(store.root / "events")["repo"].to_list() == ["b/b"]


def test_a_source_that_fails_midway_changes_nothing(store, monkeypatch):
    monkeypatch.setattr("storage.store.draft._CHUNK_ROWS", 1)
    store.add(archive("hour", [event("a/a", 1)]))
    version, files = store.version(), set(store.root.rglob("*.parquet"))
    failing = archive("hour", [event("b/b", 1)])

    def events(pieces):
        yield from pieces
        raise InputError("cut short")

    failing.events = events(failing.events)
    with pytest.raises(InputError, match="cut short"):
        store.add(failing, replace=True)
    assert (store.version(), set(store.root.rglob("*.parquet"))) == (version, files)
