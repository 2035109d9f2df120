import gzip
import json
from datetime import UTC, datetime, timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from storage.archive import columns
from storage.archive.filter import Filter
from storage.archive.reader import is_archive, read_archive
from storage.errors import InputError
from storage.schema import REPO_FACTS, USER_FACTS
from storage.store.store import Store
from storage.workspace import Workspace
from tests.shared_data import shared
from tests.storage.archive.samples import NOON, line, read, record, timeline_record, write


def plain_rows(path):
    """The obvious slow reading, for all four eras."""
    for text in gzip.decompress(path.read_bytes()).split(b"\n")[:-1]:
        event = json.loads(text)
        payload = event.get("payload") or {}
        if "repo" in event:
            repo, actor = event["repo"]["name"], event["actor"].get("login", payload.get("actor"))
            repo = payload.get("repo") if repo == "/" else repo
        elif "repository" in event:
            repo, actor = "{owner}/{name}".format(**event["repository"]), event["actor"]
        else:
            is_push = event["type"] == "PushEvent"
            repo, actor = is_push and "/".join(event["url"].split("/")[3:5]), event["actor"]
        action = payload.get("action")
        if action == "closed" and payload.get("pull_request", {}).get("merged"):
            action = "merged"
        if repo:
            yield event["type"], datetime.fromisoformat(event["created_at"]), repo, actor, action


@pytest.mark.parametrize(
    ("name", "records", "stars", "duplicates", "hour"),
    [
        ("2011-02-15-0", 1639, 167, 0, "2011-02-15T00Z"),
        ("2012-06-14-15", 5313, 445, 1, "2012-06-14T22Z"),
        ("2014-02-15-0", 7119, 817, 0, "2014-02-15T08Z"),
        ("2015-01-01-1", 7427, 649, 0, "2015-01-01T01Z"),
        ("excerpt-2021-07-21", 800, 58, 0, None),
        ("excerpt-2026-06-01", 5000, 4, 0, None),
    ],
)
def test_real_files_of_every_era(tmp_path, name, records, stars, duplicates, hour):
    path = shared(f"data/archive/{name}.json.gz")
    batch = read(path)
    found = batch.events.select("type", "created_at", "repo", "actor", "action").rows()
    assert is_archive(path)
    assert found == list(plain_rows(path))
    assert (batch.events["type"] == "WatchEvent").sum() == stars
    assert batch.notes["unreadable"] == "0"
    if hour:
        start = datetime.fromisoformat(hour)
        assert batch.coverage.rows() == [(*[None] * 4, start, start + timedelta(hours=1))]
    else:
        assert not batch.coverage["repo"].has_nulls()

    tally = Store(Workspace(tmp_path)).add(read_archive(path))
    assert tally == (records, len(found) - duplicates, duplicates, records - len(found))
    stored = pl.concat(map(pl.read_parquet, tmp_path.rglob("*.parquet")), how="diagonal")
    for column in stored.select(pl.col(pl.String)):
        assert not column.str.contains(r"\w@\w+\.\w").any()


@pytest.mark.parametrize(
    ("name", "duplicates", "skipped"),
    [
        *[(name, 0, 0) for name in ("nul-run", "no-newline", "line-separator", "unknown-type")],
        *[(name, 0, 0) for name in ("reused-id", "rename")],
        *[(name, 0, 1) for name in ("half-record", "cut-last-record")],
        ("duplicate", 1, 0),
    ],
)
def test_reported_kinds_of_damage(tmp_path, name, duplicates, skipped):
    path = shared(f"data/archive/damaged/{name}.json.gz")
    assert is_archive(path)
    tally = Store(Workspace(tmp_path)).add(read_archive(path))
    assert tally == (3 + duplicates + skipped, 3, duplicates, skipped)


@pytest.mark.parametrize(
    ("name", "cause"), [("cut-gzip", "cut short"), ("error-page", "error page")]
)
def test_failed_downloads_store_nothing(tmp_path, name, cause):
    path, store = shared(f"data/archive/damaged/{name}.json.gz"), Store(Workspace(tmp_path))
    assert is_archive(path)
    with pytest.raises(InputError, match=f"{name}.json.gz .*{cause}"):
        store.add(read_archive(path))
    assert not store.sources()


PAGE = [record(1, payload={"action": "started"}), record(2, type="PushEvent"), record(3)]


@pytest.mark.parametrize(
    "content",
    [
        line(PAGE),
        json.dumps(PAGE, indent=2).encode(),
        json.dumps(PAGE, indent=2, sort_keys=True).replace("\n", "\r\n").encode("utf-8-sig"),
        json.dumps(PAGE, indent=2).encode("utf-16"),
        line(PAGE[:2]) + line([]) + b"\n" + line(PAGE[2:]),
        "\n".join(json.dumps(each, indent=2) for each in PAGE).encode(),
        "\r\n\r\n".join(map(json.dumps, PAGE)).encode("utf-8-sig"),
        "\r\n".join(map(json.dumps, PAGE)).encode("utf-16"),
    ],
    ids=["api", "curl", "windows", "powershell", "paginated", "jq", "lines-bom", "lines-utf16"],
)
def test_pages_as_people_save_them(tmp_path, content):
    path = write(tmp_path / "events.json", content)
    batch = read(path)
    assert is_archive(path)
    assert_frame_equal(batch.events, read(write(tmp_path / "clean.json.gz", PAGE)).events)
    assert (batch.events.height, batch.skipped) == (3, 0)


def test_a_damaged_page_keeps_its_good_records(tmp_path):
    text = json.dumps([*PAGE, record(4)], indent=2).replace('"user2"', '"user2')[:-30]
    batch = read(write(tmp_path / "events.json", text.encode()))
    assert (batch.events["event_id"].to_list(), batch.skipped) == ([1, 3], 2)


def test_pages_of_one_name_are_different_sources(tmp_path):
    first, second = (read(write(tmp_path / "events.json", [record(n)])).source for n in (1, 2))
    assert first != second


@pytest.mark.parametrize(
    "row",
    [
        record(1, payload="{}", created_at="2015-01-01 00:00:00 UTC"),
        {"type": "WatchEvent", "repo": {"name": "a/b"}, "created_at": "2015-01-01 00:00:00 UTC"},
        {"event_type": "WatchEvent", "repo_name": "a/b", "created_at": "2015-01-01 00:00:00"},
        {"type": "WatchEvent", "repo": "a/b", "actor": "ada", "created_at": "2015-01-01"},
    ],
)
def test_tables_are_not_archives_whatever_their_name(tmp_path, row):
    assert not is_archive(write(tmp_path / "2015-01-01-0.json.gz", [row]))


def test_joined_gzip_members_and_unpacked_downloads(tmp_path):
    one, two = (write(tmp_path / f"{n}.gz", [record(n)]).read_bytes() for n in (1, 2))
    for content in (one + two, gzip.decompress(one + two)):
        (tmp_path / "x.json.gz").write_bytes(content)
        assert read(tmp_path / "x.json.gz").events["event_id"].to_list() == [1, 2]


def test_records_without_a_repository_or_time_are_counted(tmp_path):
    records = [
        record(1) | {"actor": {}},
        record(2) | {"repo": {}},
        record(3, repo=(None, "/")),
        record(4, repo=(None, "/"), payload={"repo": "old/name"}),
        record(5, created_at="soon"),
        record(6, created_at="1970-01-01T00:00:00Z"),
        record(7, created_at="9023-01-01T00:00:00Z"),
        record(8) | {"actor": None, "payload": None, "org": None},
    ]
    batch = read(write(tmp_path / "x.json.gz", records))
    assert batch.events.select("event_id", "repo", "actor").rows() == [
        (1, "acme/widget", None),
        (4, "old/name", "user4"),
        (8, "acme/widget", None),
    ]
    assert batch.skipped == 5


def test_timeline_times_and_names(tmp_path):
    nameless = {"name": "widget", "owner": "", "url": "https://github.com/acme/widget"}
    records = [
        timeline_record("2012/05/12 00:01:39 -0700"),
        timeline_record("2013-01-31T23:00:39-08:00", repository=nameless),
        timeline_record("2014-12-31T16:00:01-08:00"),  # the files of 2015 have this one
    ]
    batch = read(write(tmp_path / "x.json.gz", records))
    assert batch.events.select("created_at", "repo").rows() == [
        (datetime(2012, 5, 12, 7, 1, 39, tzinfo=UTC), "acme/widget"),
        (datetime(2013, 2, 1, 7, 0, 39, tzinfo=UTC), "acme/widget"),
    ]
    assert batch.skipped == 1


def test_timeline_identity_ignores_rewritten_addresses_only(tmp_path):
    def push(head, email):
        payload = {"head": head, "shas": [[head, email, "Fix"]], "author": {"email": email}}
        return timeline_record("2013-02-15T00:00:39-08:00", type="PushEvent", payload=payload)

    records = [push("a1", "ada@example.org"), push("a1", "5f3c@example.org"), push("b2", "")]
    first, rewritten, other = read(write(tmp_path / "x.json.gz", records)).events["event_id"]
    assert first == rewritten != other


def test_payload_facts_are_dated_and_hold_no_private_text(tmp_path):
    profile = {"id": 1, "full_name": "acme/widget", "language": "Go", "stargazers_count": 7}
    request = {"body": "secret", "base": {"repo": profile}, "merged": True}
    comment = {"body": "secret", "user": {"id": 9, "login": "Copilot", "type": "Bot"}}
    fork = {"id": 2, "full_name": "user4/widget", "owner": {"type": "User"}}
    created = {"ref_type": "repository", "description": "Widgets"}
    merged = {"action": "closed", "pull_request": request, "comment": comment}
    records = [
        record(3, type="PullRequestEvent", payload=merged, org={}),
        record(2, type="PullRequestEvent", payload=merged, org={}),
        record(1, type="CreateEvent", payload=created, org={"login": "acme"}),
        record(4, type="ForkEvent", payload={"forkee": fork}, org={}),
    ]
    batch = read(write(tmp_path / "x.json.gz", records))
    assert (batch.repo_facts.schema, batch.user_facts.schema) == (REPO_FACTS, USER_FACTS)
    facts = {
        (row["repo_id"], field, row[field], row["observed_at"].second)
        for row in batch.repo_facts.iter_rows(named=True)
        for field in ("description", "language", "owner_type", "creator", "stars")
        if row[field] is not None
    }
    assert facts == {
        (1, "description", "Widgets", 1),
        (1, "creator", "user1", 1),
        (1, "owner_type", "Organization", 1),
        (1, "language", "Go", 2),
        (1, "stars", 7, 2),
        (2, "creator", "user4", 4),
        (2, "owner_type", "User", 4),
    }
    assert not batch.repo_facts["timeless"].any()
    assert batch.user_facts.select("actor", "user_type").rows() == [("Copilot", "Bot")]
    assert batch.events["action"].to_list() == ["merged", "merged", None, None]


def test_a_filter_keeps_the_counts_of_everything(tmp_path):
    repos = [(1, "Acme/Widget"), (1, "acme/renamed"), (2, "acme/other"), (3, "Team/a"), (4, "x/y")]
    records = [record(n, repo=repo) for n, repo in enumerate(repos)]
    only = Filter(frozenset({"acme/widget"}), frozenset({"team"}))
    batch = read(write(tmp_path / "2023-03-01-12.json.gz", records), only=only)
    assert batch.events["repo"].to_list() == ["Acme/Widget", "acme/renamed", "Team/a"]
    assert set(batch.repo_facts["repo_id"]) == {1, 3}
    assert batch.volume.rows() == [(NOON, "WatchEvent", 5)]
    assert batch.coverage.select("repo", "owner").rows() == [("acme/widget", None), (None, "team")]


def test_a_large_file_comes_in_pieces(tmp_path, monkeypatch):
    path = write(tmp_path / "2023-03-01-12.json.gz", [record(n % 3600) for n in range(15_000)])
    whole = read(path)
    monkeypatch.setattr(columns, "PIECE_EVENTS", 1000)
    batch = read_archive(path)
    pieces = list(batch.events)
    assert len(pieces) > 1
    assert_frame_equal(pl.concat(pieces), whole.events)
    assert_frame_equal(batch.volume, whole.volume)
