"""Which repositories a fetch finds, and what it saves."""

from datetime import UTC, datetime, timedelta

import pytest

from storage.cohort import load_cohort
from storage.errors import InputError
from storage.github.period import start_of
from storage.github.search import search
from storage.github.state import choose_address
from tests.storage.github.fetching import happened
from tests.storage.github.world import NOW, Repo, account, ago, busy_repo


def test_a_renamed_repository_is_one_history_under_either_name(github, fetch):
    repo = github.host(busy_repo("acme/old"))
    fetch("acme/old")
    github.rename(repo, "other/new")
    repo.add("ForkEvent", None, "ann", NOW + timedelta(hours=1))
    github.sleep(86400)

    fetched = fetch()

    assert fetched.problems == ["acme/old: moved to other/new."]
    assert fetch.events("acme/old") == fetch.events("other/new") == happened(repo)
    assert fetch.select("acme/old").repos["repo", "state"].rows() == [("other/new", "moved")]
    assert load_cohort(fetch.workspace, "fetched") == ["other/new"]


def test_a_former_name_works_on_the_first_fetch_too(github, fetch):
    repo = github.host(busy_repo("acme/old"))
    github.rename(repo, "acme/new")
    assert len(fetch("acme/old", "ACME/New").rows) == 1
    assert fetch.events("acme/old") == happened(repo)


def test_missing_deleted_and_archived_repositories_stop_nothing(github, fetch):
    doomed = github.host(busy_repo("acme/doomed"))
    github.host(busy_repo("acme/shelved", archived=True))
    assert "acme/typo: not found" in fetch("acme/typo", "acme/doomed", "acme/shelved").problems[0]
    covered = fetch.coverage("acme/doomed")
    del github.repos[doomed.id]
    github.sleep(86400)

    fetched = fetch()

    states = {"acme/doomed": "gone", "acme/shelved": "archived"}
    assert {row.repo: row.state for row in fetched.rows} == states
    assert {name: fetch.select(name).repos["state"].item() for name in states} == states
    assert fetch.events("acme/doomed") == happened(doomed)
    assert fetch.coverage("acme/doomed") == covered
    assert load_cohort(fetch.workspace, "fetched") == sorted(states)


def test_a_name_taken_by_a_new_repository_does_not_continue_the_old_one(github, fetch):
    first = github.host(busy_repo("acme/app"))
    fetch("acme/app")
    del github.repos[first.id]
    github.sleep(86400)
    github.host(Repo("acme/app", created_at=NOW + timedelta(hours=5)))

    rows = fetch("acme/app").rows

    assert sorted((row.state, row.events) for row in rows) == [("active", 1), ("gone", 0)]


def test_a_saved_cohort_follows_its_owners_and_search(github, fetch, tmp_path):
    github.host(Repo("acme/one"))
    github.host(Repo("ann/own", owner=account("ann")))
    github.host(Repo("x/listed"))
    github.host(Repo("x/unrelated"))
    (tmp_path / "list.txt").write_text("https://github.com/x/listed\n")
    owners = ["Acme", "https://github.com/ann"]
    fetch(owner=owners, repos_file=tmp_path / "list.txt", search="CVE", save_as="mine")
    github.host(Repo("acme/two"))
    github.host(Repo("y/poc", created_at=ago(hours=1), description="Exploit for CVE-2026-1"))

    fetch(saved="mine")

    expected = ["acme/one", "acme/two", "ann/own", "x/listed", "y/poc"]
    assert load_cohort(fetch.workspace, "mine") == expected


def test_unnamed_fetches_add_up_and_a_named_one_replaces(github, fetch):
    for name in ("acme/a", "acme/b"):
        github.host(Repo(name))
        fetch(name)
        fetch(name, save_as="latest")
    assert load_cohort(fetch.workspace, "fetched") == ["acme/a", "acme/b"]
    assert load_cohort(fetch.workspace, "latest") == ["acme/b"]


def test_top_chooses_among_stored_repositories(github, fetch):
    github.host(busy_repo("acme/busy"))
    github.host(busy_repo("acme/calm", events=20))
    with pytest.raises(InputError, match="choose among stored"):
        fetch(top=1)
    fetch(owner=["acme"])
    assert [row.repo for row in fetch(top=1).rows] == ["acme/busy"]


def test_search_passes_the_cap_of_1000_results(github, fetch):
    repos = [github.host(Repo(f"u{n}/cve-{n}", ago(hours=7 * n))) for n in range(2300)]
    github.host(Repo("u/other"))
    github.limits["search"] = (10, 60)

    with fetch.client() as client:
        found = search(client, "CVE", print)

    assert sorted(repo.id for repo in found) == [repo.id for repo in repos]
    assert "in:name,description" in github.requests[0].query["q"]
    assert len(github.requests) < 45 and github.slept


@pytest.mark.parametrize(
    ("bounds", "days"),
    [
        (">2026-06-15", [16]),
        (">=2026-06-15", [15, 16]),
        ("<2026-06-15", [14]),
        ("2026-06-15", [15]),
        ("*..2026-06-15", [14, 15]),
        ("2026-06-14T13:00:00Z..2026-06-16", [15, 16]),
    ],
)
def test_search_keeps_the_users_own_creation_dates(github, fetch, bounds, days):
    for n in (3, 2, 1):
        github.host(Repo(f"u/cve-{n}", ago(n)))
    with fetch.client() as client:
        found = search(client, f"created:{bounds} cve", print)
    assert [repo.created_at.day for repo in found] == days


def test_a_search_that_is_too_wide_is_refused_at_once(github, fetch):
    github.intercept = lambda request: (200, {"total_count": 3_000_000, "items": []}, {})
    with pytest.raises(InputError, match="3,000,000 repositories"):
        fetch(search="test")
    assert len(github.requests) == 1


@pytest.mark.parametrize(
    ("options", "message", "requests"),
    [
        ({}, "Say what to fetch", 0),
        ({"repo": ["just-a-word"]}, "not a repository", 0),
        ({"owner": ["acme/../user"]}, "not an account", 0),
        ({"saved": "nope"}, "No cohort is saved", 0),
        ({"search": "x", "save_as": "../up"}, "cannot name a cohort", 0),
        ({"search": "x created:yesterday"}, "not a date", 0),
        ({"search": "language:go"}, "No words", 1),
        ({"search": "nothing"}, "No repository on GitHub matches", 1),
        ({"owner": ["nobody"]}, "no such account", 2),
        ({"repo": ["acme/typo"]}, "not found", 1),
    ],
)
def test_a_fetch_of_nothing_says_why_and_saves_nothing(github, fetch, options, message, requests):
    options = dict(options)
    with pytest.raises(InputError, match=message):
        fetch(*options.pop("repo", []), **options)
    assert len(github.requests) == requests
    assert not fetch.workspace.cohorts.exists()


def test_a_workspace_keeps_to_the_service_that_it_was_fetched_from(github, fetch):
    github.host(Repo("acme/app"))
    fetch("http://127.0.0.1/acme/app")
    assert choose_address(fetch.store, None) == github.url
    with pytest.raises(InputError, match="another --workspace"):
        choose_address(fetch.store, "https://other.invalid/api/v3")


@pytest.mark.parametrize(
    ("since", "day"),
    [("2y", "2024-06-17"), ("6m", "2025-12-17"), ("2W", "2026-06-03"), ("9999y", "2007-10-01")],
)
def test_since_starts_at_midnight(since, day):
    assert (
        start_of(since, NOW)
        == start_of(day, NOW)
        == datetime.fromisoformat(day).replace(tzinfo=UTC)
    )


@pytest.mark.parametrize("since", ["2", "soon", "-1y", "2026-06-18", "01/02/2025"])
def test_an_unclear_or_future_start_is_refused(since):
    with pytest.raises(InputError, match=since):
        start_of(since, NOW)
