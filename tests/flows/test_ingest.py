import gzip
import json
import re
from datetime import UTC, date, datetime

import polars as pl
import pytest

from storage.cohort import Cohort
from storage.store.store import Store
from tests.shared_data import shared
from tests.storage.git.hosting import Repo, git
from tests.storage.store.steady import AGE, of, steady

LATER = datetime(2026, 12, 1, tzinfo=UTC)


def write(path, *rows, header="repo,type,actor,created_at"):
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join([header, *rows]) + "\n")
    return path


def stars(repo, *days):
    return [f"{repo},WatchEvent,user{day},2024-03-{day:02}T10:00:00Z" for day in days]


def tally(text):
    line = re.search(r"Read (.+?) skipped", " ".join(text.split()))[1]
    return tuple(int(number.replace(",", "")) for number in re.findall(r"\d[\d,]*", line))


def stored(cli):
    return Store(cli.workspace).select(Cohort(), LATER)


def last_covered_day(cli, repo):
    return Store(cli.workspace).end(Cohort(repo=[repo])).date()


def test_repeats_add_nothing_and_twins_in_one_table_stay(cli, tmp_path):
    table = write(tmp_path / "a.csv", *stars("a/b", 1, 1, 2), ",WatchEvent,x,2024-03-01")
    first = cli("ingest", "a.csv")
    assert tally(first.out) == (4, 3, 0, 1)
    assert "line 5" in first.out

    write(table, *stars("a/b", 1, 1, 2, 3))
    assert tally(cli("ingest", table).out) == (4, 1, 3, 0)
    assert stored(cli).events.height == 4

    write(table, *stars("a/b", 2))
    cli("ingest", table, "--replace")
    assert stored(cli).events["actor"].to_list() == ["user2"]


def test_a_bad_file_fails_the_run_by_name_and_the_good_ones_are_kept(cli, tmp_path):
    folder = tmp_path / "data"
    write(folder / "good.csv", *stars("a/b", 1, 2))
    write(folder / "late.csv", *stars("c/d", 1), "c/d,WatchEvent,x,soon")
    (folder / "cut.csv.gz").write_bytes(gzip.compress(b"repo,type,created_at\n" * 999)[:-20])
    ran = cli("ingest", folder, fails=True)
    assert "late.csv, line 3" in ran.err
    assert "cut.csv.gz is cut short" in ran.err
    assert tally(ran.err) == (2, 2, 0, 0)
    assert stored(cli).repos["repo"].to_list() == ["a/b"]


def test_a_folder_may_hold_profiles_notes_and_the_workspace(cli, tmp_path):
    write(tmp_path / "events.csv", *stars("a/b", 1, 2))
    write(tmp_path / "repos.csv", "a/b,Python", header="repo,language")
    (tmp_path / "README.md").write_text("Our data")
    cli("ingest", tmp_path)
    again = cli("ingest", tmp_path)
    assert tally(again.out) == (2, 0, 2, 0)
    assert "repos.csv" in again.out
    assert "profiles import" in cli("ingest", "repos.csv", fails=True).err


def test_shards_without_ids_add_up_and_cover_each_others_days(cli, tmp_path):
    write(tmp_path / "out" / "e-000000000000.csv", *stars("a/b", 1), *stars("c/d", 1))
    write(tmp_path / "out" / "e-000000000001.csv", *stars("a/b", 1, 2, 3))
    write(tmp_path / "out" / "e-000000000002.csv")
    assert tally(cli("ingest", "out").out) == (5, 5, 0, 0)
    assert tally(cli("ingest", "out/e-000000000001.csv").out) == (3, 0, 3, 0)
    assert stored(cli).events.height == 5
    assert last_covered_day(cli, "c/d") == date(2024, 3, 4)


@pytest.mark.parametrize(
    ("options", "end"), [([], 2), (["--one-table"], 4), (["--last-day", "2024-03-05"], 6)]
)
def test_a_table_covers_its_own_days_unless_the_user_says_otherwise(cli, tmp_path, options, end):
    write(tmp_path / "in" / "first.csv", *stars("a/b", 1), *stars("c/d", 1))
    write(tmp_path / "in" / "second.csv", *stars("a/b", 2, 3))
    cli("ingest", "in", *options)
    assert last_covered_day(cli, "c/d") == date(2024, 3, end)


def test_gaps_are_explained_and_a_coverage_file_settles_them(cli, tmp_path):
    events = steady({"a/cut": 2, "a/whole": 2}).filter(~(of("a/cut") & (AGE >= 200)))
    events.write_csv(tmp_path / "events.csv")
    for ran in (cli("ingest", "events.csv"), cli("status")):
        assert "a/cut (2023-07-21 to 2023-10-28)" in ran.out
        assert "--coverage FILE" in ran.out
    write(
        tmp_path / "seen.csv", "a/cut,,2023-01-02,2023-10-28", header="repo,type,first_day,last_day"
    )
    assert "1 of its 2 repositories" in cli("ingest", ".", "--coverage", "seen.csv").out
    assert "No gaps were found" in cli("status").out


def test_clones_are_read_as_commits_unless_they_keep_event_files(cli, tmp_path):
    bare = Repo(tmp_path / "code" / "bare.git")
    bare.commit(datetime(2024, 3, 1, tzinfo=UTC))
    for name in ("app", "data"):
        git(tmp_path / "code", "clone", bare.path, name)
    (tmp_path / "code" / "app" / "package.json").write_text('{"name": "app"}')
    write(tmp_path / "code" / "data" / "events.csv", *stars("a/b", 1, 2))
    assert "app is read as git.local/app" in cli("ingest", "code").out
    assert sorted(stored(cli).repos["repo"]) == ["a/b", "git.local/app", "git.local/bare"]


def test_ambiguous_dates_need_the_option(cli, tmp_path):
    write(tmp_path / "a.csv", "a/b,Watch,x,01/02/2024 10:00")
    assert "--date-order" in cli("ingest", "a.csv", fails=True).err
    cli("ingest", "a.csv", "--date-order", "dmy")
    assert stored(cli).events["created_at"].to_list() == [datetime(2024, 2, 1, 10, tzinfo=UTC)]


def test_an_export_of_an_archive_hour_does_not_double_it(cli, tmp_path):
    hour = shared("data/archive/2015-01-01-1.json.gz")
    records = [json.loads(line) for line in gzip.decompress(hour.read_bytes()).splitlines()]
    with (tmp_path / "bigquery.json").open("w") as export:
        for record in records:
            when = record["created_at"].replace("T", " ").replace("Z", " UTC")
            row = record | {"payload": json.dumps(record["payload"]), "created_at": when}
            print(json.dumps(row), file=export)

    assert tally(cli("ingest", "bigquery.json").out) == (7427, 7427, 0, 0)
    cli("export", "table.parquet")
    cli("ingest", hour)
    cli("export", "both.parquet")
    table, both = (
        pl.read_parquet(name).drop("source", "source_kind").sort("event_id")
        for name in ("table.parquet", "both.parquet")
    )
    assert both.height == 7427
    assert table.equals(both)
