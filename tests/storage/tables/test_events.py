import bz2
import gzip
import json
import lzma
import os
from datetime import UTC, date, datetime

import polars as pl
import pytest
from backports import zstd

from storage.errors import InputError
from storage.schema import COVERAGE, EVENTS, VOLUME
from storage.tables.columns import EVENT_TABLE
from storage.tables.events import read_events
from storage.tables.folders import export_label
from storage.tables.options import TableOptions
from tests.shared_data import shared

CLEAN = """repo,type,action,actor,created_at
ann/plots,PullRequestEvent,merged,bo,2024-01-02T03:04:05Z
ann/maps.js,WatchEvent,started,,2024-01-13T15:00:00Z
"""
FIRST, SECOND = datetime(2024, 1, 2, 3, 4, 5, tzinfo=UTC), datetime(2024, 1, 13, 15, tzinfo=UTC)
EXPECTED = [
    ("ann/plots", "PullRequestEvent", "merged", "bo", FIRST),
    ("ann/maps.js", "WatchEvent", "started", None, SECOND),
]
HEADER = "repo,type,created_at\n"


@pytest.fixture
def read(tmp_path):
    def read(content, name="events.csv", **options):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        read.batch = read_events(path, options=TableOptions(**options))
        return pl.concat([EVENTS.to_frame(), *read.batch.events])

    return read


def rows(events):
    return events.select("repo", "type", "action", "actor", "created_at").rows()


SAVED = {
    "clean": CLEAN,
    "excel": "\ufeffsep=;\r\n" + CLEAN.replace(",", ";").replace("\n", ";\r\n") + ";;;;;\r\n",
    "old mac": CLEAN.replace("\n", "\r"),
    "title and totals": "Activity of our repos,,\n,,\n" + CLEAN + "\nTotal,,,2,\n",
    "spaces": CLEAN.replace(",", ", ").replace("bo", '"bo"'),
    "joined shards": CLEAN.replace("ann/maps", CLEAN.split("\n")[0] + "\nann/maps"),
    "own words": """Date\tTime\tRepository\tEvent Type\tAction\tUser
2 Jan 2024\t3:04:05 AM\thttps://github.com/ann/plots/pull/3\tpull_request\tMergePullRequest\t@bo
13 Jan 2024\t3:00 PM\tgit@github.com:ann/maps.js.git\tSTAR\tStarRepository\tNA
""",
    "owner apart": CLEAN.replace("repo,", "owner,repo,").replace("ann/", "ann,"),
    "json array": json.dumps(pl.read_csv(CLEAN.encode()).to_dicts(), indent=2),
    "json lines with NaN": pl.read_csv(CLEAN.encode()).write_ndjson().replace("null", "NaN"),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(read, form):
    assert rows(read(SAVED[form])) == EXPECTED
    assert not read.batch.archive_export


@pytest.mark.parametrize("packer", [gzip, bz2, lzma, zstd])
def test_compression_is_undone_and_a_cut_file_is_refused(read, packer):
    assert rows(read(packer.compress(CLEAN.encode()), "export")) == EXPECTED
    with pytest.raises(InputError, match="export is cut short or damaged"):
        read(packer.compress(CLEAN.encode() * 500)[:-9], "export")


BIGQUERY = [
    {
        "type": "PullRequestEvent",
        "payload": '{"action":"closed","pull_request":{"title":"\\"action\\"","merged":true}}',
        "repo": {"id": "7", "name": "ann/plots"},
        "actor": {"id": "9", "login": "bo"},
        "created_at": "2024-01-02 03:04:05 UTC",
        "id": "34500000001",
    },
    {
        "type": "WatchEvent",
        "payload": '{"action":"started"}',
        "repo": {"name": "maps.js", "url": "https://github.com/ann/maps.js"},
        "created_at": "2024-01-13 15:00:00 UTC",
    },
]


@pytest.mark.parametrize("form", ["json", "parquet", "parquet.gz"])
def test_bigquery_rows_with_nested_columns_and_a_text_payload(read, tmp_path, form):
    content = "\n".join(map(json.dumps, BIGQUERY)).encode()
    if form != "json":
        pl.read_ndjson(content).write_parquet(tmp_path / "plain")
        content = (tmp_path / "plain").read_bytes()
    events = read(gzip.compress(content) if form.endswith("gz") else content, f"bq.{form}")
    assert rows(events) == EXPECTED
    assert events.select("event_id", "repo_id", "actor_id").row(0) == (34500000001, 7, 9)
    assert read.batch.archive_export


@pytest.mark.parametrize("has_header", [True, False])
def test_clickhouse_tsv_with_a_title_that_opens_with_a_quote(read, has_header):
    names = EVENT_TABLE.positions
    usual = dict.fromkeys(names, "") | {"file_time": "2024-01-02 03:00:00", "ref_type": "none"}
    changes = [
        ("ann/plots", "PullRequestEvent", "closed", "bo", "2024-01-02 03:04:05", "1", '"Fix\\t'),
        ("ann/maps.js", "WatchEvent", "started", "", "2024-01-13 15:00:00", "0", 'it"'),
    ]
    fields = ("repo_name", "event_type", "action", "actor_login", "created_at", "merged", "title")
    lines = [(usual | dict(zip(fields, row, strict=True))).values() for row in changes]
    text = "".join("\t".join(line) + "\n" for line in [names] * has_header + lines)
    assert len(names) == 54
    assert rows(read(lzma.compress(text.encode()), "github_events.tsv.xz")) == EXPECTED
    assert read.batch.archive_export


@pytest.mark.parametrize(
    ("header", "number", "day", "is_export"),
    [
        ("id,repo,user", 2_400_000_000, "2024-06-01", False),  # an issue's
        ("id,repo_name,actor_login", 4_400_000_000, "2026-05-01", False),
        ("id,repo,user", 2_489_651_045, "2015-01-01", True),
        ("id,repo,user", 38_900_000_000, "2024-06-01", True),
        ("id,repo,user", 10_140_000_000, "2026-06-01", True),
    ],
)
def test_only_the_archives_own_ids_make_a_table_its_export(read, header, number, day, is_export):
    read(f"{header},type,created_at\n{number},a/b,ann,Issues,{day}\n")
    assert read.batch.archive_export == is_export


def test_ids_that_cannot_be_githubs_or_were_rounded_are_dropped(read):
    events = read("id,repo_id," + HEADER + "1,1.23E+08,a/b,Push,2024-01-02\n")
    assert events.select("event_id", "repo_id").row(0) == (None, None)


def test_no_address_or_message_is_kept(read):
    line = "a/b,Push,2024-01-02,{},Fix the bug that broke the build"
    text = "\n".join(line.format(name) for name in ("Ann@example.org", "ann@example.org"))
    events = read("repo,type,created_at,author,action\n" + text.replace("Push", "Issues"))
    assert events["actor"].n_unique() == 1
    assert "example" not in events["actor"][0]
    assert events["action"].count() == 0


def test_rows_without_a_repository_type_or_time_are_counted(read):
    bad = "/,Gist,2024-01-02\na/b,,2024-01-02\na/b,Push,\na/b,Push,1970-01-01\n\n"
    assert read(HEADER + "a/b,Push,2024-01-02\n" + bad).height == 1
    assert read.batch.skipped == 4
    assert "line 3, column repo" in read.batch.notes["first_skipped"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (HEADER, "no rows"),
        ("repo,type,user\na/b,Push,x\n", r"no created_at column \(found: repo, type, user\)"),
        ('{"repo": "a/b", "type": "Push", "when": 1}', "no created_at column.*when"),
        (HEADER + "plots,Push,2024-01-02\n", "line 2, column repo: 'plots' is not a repository"),
        (HEADER + "a/b,Push,2024-01-02\na/b,Push,2024-02-30", "line 3.*'2024-02-30' is not a date"),
        (HEADER + "a/b,Push,x,2024-01-02\n", "line 2 has 4 cells"),
        (HEADER + 'a/b,"Push,2024-01-02\na/b,Push,2024-01-02\n', "line 2 has a stray or unclosed"),
        ('{"repo":"a/b","type":"Push","time":"2024-01-02"}\n{"repo":', "line 2 is not a JSON"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        ("<!DOCTYPE html><html>", "web page"),
        (b"PAR1 and no more", "cut short"),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(read, content, message):
    with pytest.raises(InputError, match=f"events.csv.*{message}"):
        read(content)


def periods(batch):
    assert (batch.coverage.schema, batch.volume.schema) == (COVERAGE, VOLUME)
    days = batch.coverage.select("repo", "type", pl.col("start", "end").dt.day())
    return sorted(days.rows())


def test_coverage_is_every_repository_and_type_over_whole_days(read):
    read(CLEAN)
    repos, types = ("ann/maps.js", "ann/plots"), ("PullRequestEvent", "WatchEvent")
    assert periods(read.batch) == [(repo, kind, 2, 14) for repo in repos for kind in types]
    read(CLEAN, first_day=date(2024, 1, 1), last_day=date(2024, 1, 10))
    assert {row[2:] for row in periods(read.batch)} == {(1, 11)}
    with pytest.raises(InputError, match="none in the stated period"):
        read(CLEAN, first_day=date(2024, 2, 1))


def test_a_file_written_on_its_last_day_does_not_cover_the_rest_of_it(read, tmp_path):
    read(CLEAN)
    written = datetime(2024, 1, 13, 16, 30, tzinfo=UTC)
    os.utime(tmp_path / "events.csv", (0, written.timestamp()))
    read(None)
    assert set(read.batch.coverage["end"]) == {written}


def test_the_sources_of_our_own_export_keep_their_own_coverage(read):
    read(
        "repo,type,created_at,source,source_kind\n"
        "a/b,Watch,2024-01-02,old.csv,table\nc/d,Push,2024-01-09,new.csv,table\n"
    )
    assert periods(read.batch) == [("a/b", "WatchEvent", 2, 3), ("c/d", "PushEvent", 9, 10)]


def test_only_shards_of_the_same_export_share_a_label(tmp_path):
    def label(name, text="x"):
        (tmp_path / name).write_text(text)
        return export_label(tmp_path / name)

    first = label("e-000000000000.csv")
    assert label("e-000000000001.csv") == first != label("f-000000000000.csv")
    assert label("e-000000000000.csv", "another export") != first
    assert label("part-1.csv") == label("part-2.csv") is not None
    assert label("events-2024-01.csv") is label("data_20240101.csv") is None


def test_real_tables_have_their_merges():
    for name, merge in (("posit.parquet", "merged"), ("numfocus.csv", "MergePullRequest")):
        path = shared(f"data/events/{name}")
        raw = pl.read_csv(path) if path.suffix == ".csv" else pl.read_parquet(path)
        events = pl.concat(read_events(path).events)
        assert events.height == raw.height
        assert (events["action"] == "merged").sum() == (raw["action"] == merge).sum() > 1000
