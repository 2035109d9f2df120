"""The ways in which GitHub's specifications, or its users, say that the API misbehaves."""

from collections import Counter
from datetime import timedelta

import pytest

from storage.github.search import search
from tests.storage.github.fetching import TWO_YEARS_AGO, happened
from tests.storage.github.server import SERVER_ERROR
from tests.storage.github.world import NOW, Repo, ago, busy_repo

NOT_ALLOWED = 403, {"message": "The organization has an IP allow list enabled"}, {}


def has_token(request):
    return "authorization" in request.headers


@pytest.mark.parametrize(("largest", "from_request"), [(50, 1), (10, 1), (50, 2)])
def test_a_list_that_fails_at_full_size_is_read_in_smaller_pages(
    github, fetch, largest, from_request
):
    types = [("ForkEvent", None), ("IssueCommentEvent", "created")]
    events = [(*kind, f"user{n}", ago(1, hours=n)) for n in range(130) for kind in types]
    repo = github.host(Repo("acme/app", events=events))
    asked = Counter()

    def time_out(request):
        name = request.path.rpartition("/")[2]
        asked[name] += 1
        is_large = int(request.query.get("per_page", 0)) > largest
        return is_large and asked[name] >= from_request and SERVER_ERROR

    github.intercept = time_out
    assert fetch("acme/app").problems == []
    assert fetch.events("acme/app") == happened(repo)


@pytest.mark.parametrize("chosen", [{"repos": ["strict/app", "acme/app"]}, {"owner": ["strict"]}])
def test_a_public_repository_is_read_without_the_token_that_its_owner_refuses(
    github, fetch, chosen
):
    strict = github.host(busy_repo("strict/app", events=1500))
    github.host(Repo("acme/app"))
    github.intercept = lambda request: (
        has_token(request) and "acme" not in request.path and NOT_ALLOWED
    )

    fetched = fetch(*chosen.get("repos", []), owner=chosen.get("owner", []))

    assert fetch.events("strict/app") == happened(strict)
    assert fetched.rows[-1].repo == "strict/app" and "refuses the token" in fetched.problems[0]
    assert all(has_token(request) for request in github.requests if "acme" in request.path)


@pytest.mark.parametrize("status", [401, 404])
def test_an_owner_that_nobody_may_read_stops_no_other_and_is_not_called_gone(github, fetch, status):
    github.host(busy_repo("strict/private"))
    other = github.host(busy_repo("acme/app"))
    fetch("strict/private")
    github.intercept = lambda request: (
        "strict" in request.path and (NOT_ALLOWED if has_token(request) else (status, {}, {}))
    )

    fetched = fetch("strict/private", owner=["strict", "acme"])

    assert fetch.events("acme/app") == happened(other)
    assert [row.repo for row in fetched.rows] == ["acme/app"]
    assert ["IP allow list" in problem for problem in fetched.problems] == [True, True]


def test_an_activity_log_that_was_refused_once_replaces_the_commits_later(github, fetch):
    repo = github.host(busy_repo("acme/app"))
    for push in repo.activity:
        repo.commit("ann", push["timestamp"] - timedelta(minutes=5))
    repo.refusals = {"activity": 403}
    fetch("acme/app")
    assert all(map(has_token, github.requests))

    repo.refusals = {}
    github.sleep(3600)
    fetch("acme/app")

    assert fetch.events("acme/app") == happened(repo)
    assert fetch.coverage("acme/app")["DeleteEvent"][0][0] == TWO_YEARS_AGO


@pytest.mark.parametrize(
    ("drafted", "updated"), [(ago(40), NOW + timedelta(hours=1)), (ago(2),) * 2]
)
def test_a_review_comment_drafted_before_a_fetch_and_submitted_after_it_is_kept(
    github, fetch, drafted, updated
):
    repo = github.host(busy_repo("acme/app"))
    fetch("acme/app")
    repo.add("PullRequestReviewCommentEvent", "created", "slow", drafted)["updated_at"] = updated
    repo.issues[-1]["updated_at"] = NOW + timedelta(hours=1)
    github.sleep(86400)

    assert fetch("acme/app").rows[0].events == 1
    assert fetch.events("acme/app") == happened(repo)


def test_a_null_that_the_specification_allows_costs_at_most_its_own_entry(github, fetch):
    forks = [("ForkEvent", None, "ann", ago(n)) for n in (1, 2, 3)]
    repo = github.host(Repo("acme/app", events=forks, owner=None, default_branch=None))
    repo.overrides["created_at"] = None
    repo.forks[1]["created_at"] = None
    repo.refusals = {"activity": 404}
    repo.commit("bob", ago(4))["committer"] = None
    repo.commit("bob", ago(5)).update(committer={}, author=None)

    fetch("acme/app")

    expected = [forks[0], forks[2], ("PushEvent", None, "bob", ago(4))]
    assert fetch.events("acme/app") == Counter(expected)
    with fetch.client() as client:
        assert [found.id for found in search(client, "app", print)] == [repo.id]


@pytest.mark.parametrize("order", [("updated_at", True), ("created_at", False), ("id", True)])
def test_a_list_that_ignores_the_order_asked_for_loses_nothing(github, fetch, order):
    comments = [("IssueCommentEvent", "created", "ann", ago(2, hours=n)) for n in range(350)]
    repo = github.host(Repo("acme/app", events=comments))
    repo.comments[150]["updated_at"] = repo.comments[197]["updated_at"] = ago(1)
    github.order = order

    assert fetch("acme/app").problems == []
    assert fetch.events("acme/app") == happened(repo)


def test_a_list_that_is_out_of_order_and_capped_is_unobserved(github, fetch):
    comments = [("IssueCommentEvent", "created", "ann", ago(2, hours=n)) for n in range(350)]
    github.host(Repo("acme/app", events=[*comments, ("ForkEvent", None, "ann", ago(1))]))
    github.order, github.depth, github.silent_cap = ("updated_at", True), 2, True

    assert "comments unobserved" in fetch("acme/app").problems[0]
    assert "IssueCommentEvent" not in fetch.coverage("acme/app")


def test_every_request_names_the_version_of_the_api(github, fetch):
    github.host(busy_repo("acme/app"))
    fetch(owner=["acme"], search="app")
    versions = {
        ("stargazers" in r.path, r.headers["x-github-api-version"]) for r in github.requests
    }
    assert versions == {(False, "2022-11-28"), (True, "2026-03-10")}


def test_deleted_accounts_are_unknown_people_and_not_one_person(github, fetch):
    comments = [("IssueCommentEvent", "created", "ghost", ago(n)) for n in (1, 2)]
    github.host(Repo("acme/app", events=comments))
    fetch("acme/app")
    assert [event[2] for event in fetch.events("acme/app").elements()] == [None, None]
