import socket
import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime, parsedate_to_datetime

import pytest

from storage.archive.backfill import mirrors
from storage.archive.backfill.fetcher import fetching
from storage.archive.backfill.plan import plan
from storage.archive.backfill.scratch import scratch_folder
from storage.archive.filter import EVERYTHING, Filter
from storage.archive.reader import read_archive
from storage.cohort import Cohort
from storage.store.store import Store
from storage.workspace import Workspace
from tests.storage.archive.samples import record, write
from tests.storage.archive.server import answer, archive_server, cut_connection, cut_file, hang_up
from tests.storage.store.batches import assert_same

START = datetime(2023, 3, 1, tzinfo=UTC)
HOUR = timedelta(hours=1)
HOURS = ["2023-03-01-0", "2023-03-01-1", "2023-03-01-2"]
# Three hours have been published by then.
NOW = START + 3.5 * HOUR


def write_hour(folder, number, repos=("acme/a", "acme/b", "other/c")):
    records = [
        record(10 * number + n, at=START + number * HOUR, repo=(n, name))
        for n, name in enumerate(repos)
    ]
    return write(folder / f"{HOURS[number]}.json.gz", records)


@pytest.fixture
def server(tmp_path):
    for number in range(3):
        write_hour(tmp_path / "mirror", number)
    with archive_server(tmp_path / "mirror") as server:
        yield server


@pytest.fixture
def store(tmp_path):
    return Store(Workspace(tmp_path / "workspace"))


@pytest.fixture
def backfill(server, store):
    def backfill(only=EVERYTHING, refresh=False, retries=2, source=server.url, connections=3):
        fresh = Store(store.workspace)
        (day,) = plan(START.date(), START.date(), only, refresh, fresh.sources(), NOW)
        with fetching(fresh, source, connections, retries, 2, lambda job: job()) as f:
            while (progress := f.fetch(day.hours)).may_pass:
                continue
            return progress

    return backfill


def stored(store):
    selection = store.select(Cohort(), NOW)
    return dict(selection.events.join(selection.repos, on="key")["repo"].value_counts().rows())


ALL = {"acme/a": 3, "acme/b": 3, "other/c": 3}
FAULTS = {
    "server error": answer(503),
    "cut connection": cut_connection,
    "cut file": cut_file,
    "hang up": hang_up,
    "error page": answer(200, b"<html>Try later</html>"),
    "empty answer": answer(200),
    "blank answer": answer(200, b"\n"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_only_the_hour_with_a_fault_is_asked_for_again(server, store, backfill, fault):
    server.faults[HOURS[1]] = [FAULTS[fault]] * 2
    assert backfill().counts["fetched"] == 3
    assert sorted(server.asked()) == sorted(HOURS + [HOURS[1]] * 2)
    assert stored(store) == ALL


@pytest.mark.parametrize("fault", FAULTS)
def test_a_lasting_fault_stores_nothing_of_its_hour(server, store, backfill, fault):
    server.faults[HOURS[1]] = [FAULTS[fault]]
    (failure,) = backfill(retries=0).failures
    assert f"{server.url}/{HOURS[1]}.json.gz" in failure
    assert sorted(store.sources()) == [HOURS[0], HOURS[2]]
    assert not list(store.workspace.root.rglob("*.gz"))


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_holds_back_every_download(server, backfill, as_date):
    when = format_datetime(datetime.now(UTC) + timedelta(seconds=2), usegmt=True)
    asked_at = []

    def refuse_the_first(handler, content):
        asked_at.append(datetime.now(UTC))
        if len(asked_at) == 1:
            return answer(429, Retry_After=when if as_date else 1)(handler, content)
        return handler.serve(content)

    server.faults.update({hour: [refuse_the_first] * 2 for hour in HOURS})
    assert backfill(connections=1).counts["fetched"] == 3
    allowed = parsedate_to_datetime(when) if as_date else asked_at[0] + timedelta(seconds=1)
    assert min(asked_at[1:]) >= allowed - timedelta(milliseconds=10)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [(answer(403), "403 Forbidden"), (answer(429, Retry_After=86400), "pause of over an hour")],
)
def test_a_refusal_is_not_retried(server, backfill, fault, cause):
    server.faults[HOURS[1]] = [fault]
    assert cause in backfill().failures[0]
    assert server.asked().count(HOURS[1]) == 1


def test_a_stalled_download_is_given_up_and_retried(server, store, backfill, monkeypatch):
    monkeypatch.setattr(mirrors, "TIMEOUT", 0.5)
    over = threading.Event()
    server.faults[HOURS[1]] = [lambda handler, content: over.wait(60)]
    backfill(retries=8)
    over.set()
    assert stored(store) == ALL


def test_stopping_does_not_wait_for_a_stalled_download(server, store):
    (day,) = plan(START.date(), START.date(), EVERYTHING, False, {}, NOW)
    asked, over = threading.Event(), threading.Event()
    server.faults[HOURS[0]] = [lambda handler, content: (asked.set(), over.wait(60))]
    with ThreadPoolExecutor() as task:
        with fetching(store, server.url, 1, 0, 1, lambda job: job()) as fetch:
            fetched = task.submit(fetch.fetch, day.hours[:1])
            assert asked.wait(20)
        assert isinstance(fetched.exception(20), CancelledError)
    over.set()


def test_a_source_that_keeps_failing_is_left_alone(server, store):
    days = plan(START.date(), (START + 96 * HOUR).date(), EVERYTHING, False, {}, START + 200 * HOUR)
    hours = [hour for day in days for hour in day.hours]
    server.faults.update({hour.name: [answer(500)] for hour in hours})
    with fetching(store, server.url, 1, 0, 1, lambda job: job()) as fetch:
        assert len(fetch.fetch(hours).failures) == 120
    assert len(server.asked()) in (72, 73)


def test_downloads_overlap(server, backfill):
    together = threading.Barrier(3)

    def wait_for_the_others(handler, content):
        together.wait(20)
        handler.serve(content)

    server.faults.update({hour: [wait_for_the_others] for hour in HOURS})
    assert backfill(retries=0).counts["fetched"] == 3


def test_a_404_is_a_gap_that_is_tried_again(server, store, backfill):
    server.faults[HOURS[1]] = [answer(404)]
    assert backfill().missing == [HOURS[1]]
    assert server.asked() == HOURS
    assert store.sources()[HOURS[1]].notes == {"missing": "404"}
    assert set(store.select(Cohort(), NOW).coverage["end"]) == {START + HOUR, START + 3 * HOUR}

    backfill()
    assert (server.asked(), stored(store)) == ([HOURS[1]], ALL)
    backfill()
    assert server.asked() == []


@pytest.mark.parametrize("kind", ["web", "folder"])
def test_refresh_takes_only_rewritten_files(tmp_path, server, store, backfill, kind):
    source = server.url if kind == "web" else server.folder
    backfill(source=source)
    write_hour(server.folder, 1, repos=["acme/a", "acme/b", "other/cc"])
    assert not backfill(source=source).counts
    counts = backfill(source=source, refresh=True).counts
    assert (counts["fetched"], counts["unchanged"]) == (1, 2)
    assert stored(store) == {"acme/a": 3, "acme/b": 3, "other/c": 3}
    assert store.export(Cohort(), tmp_path / "out.csv") == 9
    assert "other/cc" in (tmp_path / "out.csv").read_text()


@pytest.mark.parametrize("only", [EVERYTHING, Filter(owners=frozenset({"acme"}))])
@pytest.mark.parametrize(
    ("count", "blanks"), [(3, {"actor": {}, "repo": {}}), (3, {"actor": {}}), (1, {}), (0, {})]
)
def test_refresh_keeps_an_hour_whose_new_file_is_poorer(
    server, store, backfill, only, count, blanks
):
    backfill(only)
    before = store.select(Cohort(), NOW)
    records = [record(n, at=START + HOUR, repo=(n, "acme/a")) | blanks for n in range(count)]
    write(server.folder / f"{HOURS[1]}.json.gz", records)
    (failure,) = backfill(only, refresh=True).failures
    assert f"{HOURS[1]}.json.gz looks like a bad copy" in failure
    store.compact()
    assert_same(store.select(Cohort(), NOW), before)


def test_a_blanked_hour_is_a_gap_that_is_tried_again(server, store, backfill):
    write(server.folder / f"{HOURS[1]}.json.gz", [record(1, at=START + HOUR) | {"repo": {}}])
    backfill()
    assert set(store.select(Cohort(), NOW).coverage["end"]) == {START + HOUR, START + 3 * HOUR}
    write_hour(server.folder, 1)
    backfill()
    assert stored(store) == ALL


def test_the_hours_of_a_damaged_file_are_fetched_again_with_their_filter(server, store, backfill):
    backfill(Filter(owners=frozenset({"acme"})))
    store.compact()
    next((store.root / "events").rglob("*.parquet")).unlink()
    assert backfill(Filter(frozenset({"acme/a"}))).counts["fetched"] == 3
    store.compact()
    assert stored(store) == {"acme/a": 3, "acme/b": 3}


def test_a_failed_refresh_loses_nothing(server, store, backfill):
    backfill()
    server.faults.update({HOURS[0]: [answer(404)], HOURS[1]: [cut_file]})
    assert len(backfill(refresh=True, retries=0).failures) == 1
    assert stored(store) == ALL


def test_widening_a_filter_fetches_again_and_narrowing_removes_nothing(server, store, backfill):
    one, acme = Filter(frozenset({"acme/a"})), Filter(owners=frozenset({"acme"}))
    backfill(one)
    assert (server.asked(), stored(store)) == (HOURS, {"acme/a": 3})
    backfill(Filter(frozenset({"other/c"})))
    assert (server.asked(), stored(store)) == (HOURS, {"acme/a": 3, "other/c": 3})
    backfill(acme)
    assert (server.asked(), stored(store)) == (HOURS, ALL)
    backfill(Filter(frozenset({"acme/b"})))
    assert server.asked() == []

    write_hour(server.folder, 0, repos=["acme/a", "acme/b", "other/c", "acme/d", "other/e"])
    backfill(one, refresh=True)
    assert stored(store) == ALL | {"acme/d": 1}
    backfill()
    assert stored(store) == ALL | {"acme/d": 1, "other/e": 1}


def test_hours_ingested_from_files_are_not_fetched(tmp_path, server, store, backfill):
    store.add(read_archive(server.folder / f"{HOURS[0]}.json.gz"))
    assert backfill().counts["fetched"] == 2

    joined = Store(Workspace(tmp_path / "joined"))
    joined.add(read_archive(write(tmp_path / "2023-03.json.gz", [record(1)])))
    (day,) = plan(START.date(), START.date(), EVERYTHING, False, joined.sources(), NOW)
    assert (day.hours, day.already_stored) == ([], 3)


def test_a_file_of_the_wrong_hour_is_not_stored(server, store, backfill):
    write(server.folder / f"{HOURS[1]}.json.gz", [record(1, at=START + 99 * HOUR)])
    assert "another time" in backfill().failures[0]
    assert HOURS[1] not in store.sources()


def test_a_download_past_the_limit_is_refused(store, backfill, monkeypatch):
    monkeypatch.setattr(mirrors, "MAX_DOWNLOAD_BYTES", 50)
    assert all("over the limit" in failure for failure in backfill().failures)
    assert not store.sources()


def test_an_unreachable_source_is_given_up_at_once_and_keeps_its_password(store):
    (day,) = plan(START.date(), START.date(), EVERYTHING, False, {}, START + 48 * HOUR)
    with socket.socket() as never_listening:
        never_listening.bind(("127.0.0.1", 0))
        address = f"http://ada:secret@127.0.0.1:{never_listening.getsockname()[1]}"
        with fetching(store, address, 1, 1, 1, lambda job: job()) as fetch:
            first, second = fetch.fetch(day.hours), fetch.fetch(day.hours)
    failures = second.failures
    assert (first.may_pass, second.may_pass) == (True, False)
    assert len(failures) == 24
    assert 1 <= sum("could not be downloaded" in failure for failure in failures) <= 2
    assert "secret" not in "".join(failures)


def test_a_killed_runs_downloads_are_removed_and_a_live_runs_are_not(store):
    with scratch_folder(store.workspace) as live:
        left = write(live.parent / "run-killed" / "2023-03-01-0.json.gz", [])
        with scratch_folder(store.workspace):
            assert (live.exists(), left.exists()) == (True, False)
