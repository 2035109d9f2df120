import shutil
from datetime import UTC, datetime, timedelta

import pytest

from storage.cohort import Cohort
from storage.store.store import Store
from tests.storage.archive.samples import record, write
from tests.storage.archive.server import answer, archive_server

START = datetime(2023, 3, 1, tzinfo=UTC)
LATER = START + timedelta(days=9)


@pytest.fixture
def folder(tmp_path):
    """Two days with two events an hour. `acme/widget` is renamed for the second day."""
    for number in range(48):
        at = START + timedelta(hours=number)
        widget = (1, "acme/widget" if number < 24 else "acme/gadget")
        records = [record(number, at=at, repo=widget), record(99 + number, at=at, repo=(2, "x/y"))]
        write(tmp_path / "mirror" / f"{at:%Y-%m-%d}-{at.hour}.json.gz", records)
    return tmp_path / "mirror"


def events(cli):
    return Store(cli.workspace).select(Cohort(), LATER).events.height


def test_a_failed_day_fails_the_run_and_a_rerun_fetches_only_the_rest(cli, folder):
    with archive_server(folder) as server:
        command = ("backfill", "2023-03-01", "2023-03-02", "--source", server.url, "--retries", 1)
        server.faults["2023-03-01-5"] = [answer(500)] * 2
        server.faults["2023-03-01-9"] = [answer(403)]
        server.faults["2023-03-02-1"] = [answer(503)]
        failed = cli(*command, fails=True)
        assert "Fetching 48 hours" in failed.err
        assert "backfill 2023-03-01 failed" in failed.err
        assert "2023-03-01-5.json.gz answered 500" in failed.err
        assert "2023-03-01-9.json.gz answered 403" in failed.err
        assert "Traceback" not in failed.err
        assert (len(server.asked()), events(cli)) == (48 + 2, 92)

        again = cli(*command)
        assert "Stored 4 events from 2 hours." in again.out
        assert (again.computed, again.cached) == (["backfill 2023-03-01"], ["backfill 2023-03-02"])
        assert (server.asked(), events(cli)) == (["2023-03-01-5", "2023-03-01-9"], 96)
    assert Store(cli.workspace).end(Cohort()) == START + timedelta(days=2)
    assert not list(cli.workspace.root.rglob("*.json.gz"))


def test_a_filter_follows_a_rename_and_a_relative_folder_is_a_source(cli, folder):
    names = ("--repo", "https://github.com/Acme/Widget", "--repo", "acme/typo")
    ran = cli("backfill", "2023-03-01", "2023-03-02", "--source", "mirror", *names)
    assert events(cli) == 48
    assert "No event was found for acme/typo." in " ".join(ran.out.split())
    assert len(list(folder.iterdir())) == 48


def test_a_source_without_the_hours_is_an_error_and_collapses_are_announced(cli, folder):
    shutil.rmtree(folder)
    folder.mkdir()
    ran = cli("backfill", "2025-10-10", "--source", folder, fails=True)
    assert "Known collapse" in ran.err
    assert "has none of these hours" in ran.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["January"], "2024-01"),
        (["2024-13"], "month must be"),
        (["2024-03", "2024-01"], "is before"),
        (["2009-01"], "runs from 2011-02-12"),
        (["2024-01", "--repo", "widget"], "not a repository"),
        (["2024-01"], "is not a folder"),
    ],
)
def test_bad_settings_get_a_message(cli, arguments, cause):
    assert cause in cli("backfill", *arguments, "--source", "nowhere", fails=True).err
