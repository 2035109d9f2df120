"""What a fetch stores, and which periods it claims to have observed."""

from collections import Counter
from datetime import date, timedelta

import polars as pl
import pytest

from storage.errors import InputError
from storage.schema import COVERAGE, EVENTS, Batch
from tests.storage.github.fetching import TWO_YEARS_AGO, Fetcher, happened
from tests.storage.github.server import SERVER_ERROR
from tests.storage.github.world import COLUMNS, KINDS, NOW, Repo, ago, busy_repo

TYPES = {type_ for type_, _ in KINDS} - {"WatchEvent"}
SECOND = timedelta(seconds=1)


def many(type_, action, count, step=timedelta(hours=1)):
    return [(type_, action, f"user{n}", ago(1) - n * step) for n in range(count)]


def test_every_type_is_stored_and_covered_up_to_the_moment_of_the_fetch(github, fetch):
    repo = github.host(busy_repo("acme/app", events=2500))

    fetched = fetch("https://github.com/acme/app.git")

    assert fetch.events("acme/app") == happened(repo)
    coverage = fetch.coverage("acme/app")
    assert set(coverage) == TYPES
    for ((start, end),) in coverage.values():
        assert start == TWO_YEARS_AGO and NOW <= end <= github.now()
    assert fetched.problems == []
    facts = fetch.select("acme/app").repos["description", "language", "owner_type", "state"]
    assert facts.rows() == [("About acme/app", "Python", "Organization", "active")]
    estimate = int(fetch.said[-1].split("roughly ")[1].split()[0])
    assert fetched.requests / 2 <= estimate <= fetched.requests * 2


def test_stars_are_daily_counts_of_whole_days_and_never_events(github, fetch):
    repo = github.host(busy_repo("acme/app"))
    repo.add("WatchEvent", "started", "fan", ago(hours=1))

    fetch("acme/app")

    starred = Counter(at.date() for at in repo.stars)
    days = pl.date_range(date(2024, 6, 17), date(2026, 6, 16), eager=True)
    assert fetch.stars("acme/app") == {day: starred[day] for day in days}
    assert "WatchEvent" not in {event[0] for event in fetch.events("acme/app")}


def test_a_star_day_waits_until_it_has_ended_in_the_pacific_too(github, fetch):
    github.host(busy_repo("acme/app"))
    github.sleep(15 * 3600)  # 03:00 on the 18th
    fetch("acme/app")
    assert max(fetch.stars("acme/app")) == date(2026, 6, 16)
    github.sleep(6 * 3600)
    fetch("acme/app")
    assert max(fetch.stars("acme/app")) == date(2026, 6, 17)


def test_a_young_and_silent_repository_is_observed_for_the_whole_period(github, fetch):
    github.host(Repo("acme/new", created_at=ago(20)))

    fetch("acme/new")

    assert fetch.events("acme/new") == {("CreateEvent", None, None, ago(20)): 1}
    starts = {type_: spans[0][0] for type_, spans in fetch.coverage("acme/new").items()}
    assert starts == dict.fromkeys(TYPES, TWO_YEARS_AGO)
    assert list(fetch.stars("acme/new").values()) == [0] * 730


@pytest.mark.parametrize("status", [403, 404, 200])
def test_refused_or_empty_lists_are_unobserved_and_are_asked_for_again(github, fetch, status):
    repo = github.host(busy_repo("acme/app"))
    repo.refusals = {"stargazers/history": status, "issues": 410}

    fetched = fetch("acme/app")

    assert fetch.stars("acme/app") == {}
    assert set(fetch.coverage("acme/app")) == TYPES - {"IssuesEvent", "PullRequestEvent"}
    assert [problem.split(".")[0] for problem in fetched.problems] == [
        "acme/app: issues unobserved",
        "acme/app: stars unobserved",
    ]
    repo.refusals = {}
    github.sleep(86400)
    fetch("acme/app")
    assert fetch.events("acme/app") == happened(repo)
    assert len(fetch.stars("acme/app")) == 731


def test_commits_stand_in_where_pushes_cannot_be_listed(github, fetch):
    repo = github.host(Repo("acme/app"))
    repo.refusals = {"activity": 403}
    for at in (ago(900), ago(9), ago(5), ago(5)):  # the last two are one rebase
        repo.commit("ann", at)

    fetched = fetch("acme/app")

    assert fetch.events("acme/app") == {("PushEvent", None, "ann", ago(n)): 1 for n in (9, 5)}
    assert set(fetch.coverage("acme/app")) == TYPES - {"CreateEvent", "DeleteEvent"}
    assert "commits stand in" in fetched.problems[0]
    (source,) = fetch.store.sources("github/repos/").values()
    assert "commits" in source.notes["pushes"]


@pytest.mark.parametrize("refused_first", [True, False])
def test_a_push_counts_once_when_two_fetches_read_different_lists(github, fetch, refused_first):
    pushes = [("PushEvent", None, "ann", at) for at in (ago(900), ago(minutes=3))]
    repo = github.host(Repo("acme/app", events=pushes))
    repo.commit("ann", ago(minutes=4))

    for refused in (refused_first, not refused_first):
        repo.refusals = {"activity": 403} if refused else {}
        fetch("acme/app")
        github.sleep(3600)

    assert fetch.events("acme/app").total() == 1


def test_a_push_log_that_starts_late_is_not_taken_for_silence(github, fetch):
    pushes = [("PushEvent", None, "ann", ago(n)) for n in (100, 50)]
    repo = github.host(Repo("acme/app", events=pushes))
    for n in (300, 100, 50):
        repo.commit("ann", ago(n, minutes=1))

    fetch("acme/app")

    coverage = fetch.coverage("acme/app")
    assert coverage["DeleteEvent"][0][0] == ago(100) + SECOND
    assert coverage["PushEvent"][0][0] == TWO_YEARS_AGO
    times = sorted(event[3] for event in fetch.events("acme/app").elements())
    assert times == [ago(300, minutes=1), ago(100, minutes=1), ago(50)]


@pytest.mark.parametrize("silent", [False, True])
def test_a_cap_ends_the_coverage_of_forks_and_is_passed_for_comments(github, fetch, silent):
    forks, comments = many("ForkEvent", None, 350), many("IssueCommentEvent", "created", 350)
    github.host(Repo("acme/app", events=forks + comments))
    github.depth, github.silent_cap = 2, silent

    fetched = fetch("acme/app")

    coverage = fetch.coverage("acme/app")
    assert coverage["ForkEvent"][0][0] == forks[199][3] + SECOND
    assert coverage["IssueCommentEvent"][0][0] == TWO_YEARS_AGO
    assert Counter(forks[:199] + comments) <= fetch.events("acme/app")
    assert "forks unobserved before 2026-06-08" in fetched.problems[0]


def test_a_list_of_exactly_one_full_page_is_whole(github, fetch):
    github.host(Repo("acme/app", events=many("ForkEvent", None, 100)))
    assert fetch("acme/app").problems == []


def test_entries_that_share_a_second_or_change_while_paging_are_stored_once(github, fetch):
    repo = github.host(Repo("acme/app", events=many("IssueCommentEvent", "created", 500)))
    for comment in repo.comments[250:]:
        comment["updated_at"] = ago(hours=3)
    for action in ("opened", "closed"):
        repo.add("IssuesEvent", action, "ann", ago(2))
    pages = []

    def edit_and_delete_what_was_read(request):
        if request.path.endswith("issues/comments"):
            pages.append(request)
            if len(pages) == 2:
                repo.comments[3]["updated_at"] = github.now()
                del repo.comments[5]

    github.intercept = edit_and_delete_what_was_read
    fetch("acme/app")

    assert fetch.events("acme/app") == happened(repo)


def test_later_fetches_read_only_what_is_new_and_keep_what_was_deleted(github, fetch):
    repo = github.host(busy_repo("acme/app", events=2500))
    fetch("acme/app")

    github.sleep(60)
    again = fetch("acme/app")
    assert again.requests <= 2 and again.rows[0].events == 0

    del repo.comments[-20:], repo.forks[-20:]
    for type_, action in KINDS:
        repo.add(type_, action, "newcomer", NOW + timedelta(days=2))
    repo.add("IssueCommentEvent", "created", "listed-late", NOW - SECOND)
    github.sleep(40 * 86400)
    later = fetch("acme/app", since="7d")

    assert later.requests <= 7
    assert fetch.events("acme/app") == happened(repo)
    assert all(len(spans) == 1 for spans in fetch.coverage("acme/app").values())
    assert fetch.stars("acme/app")[date(2026, 6, 19)] == 1


def test_an_earlier_start_extends_the_history(github, fetch):
    repo = github.host(busy_repo("acme/app", events=1500))
    fetch("acme/app", since="30d")
    fetch("acme/app")
    assert fetch.events("acme/app") == happened(repo)
    assert {spans[0][0] for spans in fetch.coverage("acme/app").values()} == {TWO_YEARS_AGO}
    assert len(fetch.stars("acme/app")) == 730


def test_a_list_that_keeps_failing_is_left_for_the_next_fetch(github, fetch):
    repo = github.host(busy_repo("acme/app"))
    github.intercept = lambda request: request.path.endswith("/activity") and SERVER_ERROR

    fetched = fetch("acme/app")

    assert "activity left for the next fetch" in fetched.problems[0]
    assert "PushEvent" not in fetch.coverage("acme/app")
    github.intercept = lambda request: None
    fetch("acme/app")
    assert fetch.events("acme/app") == happened(repo)


def test_a_fetch_interrupted_over_and_over_claims_only_what_it_has_and_finishes(github, fetch):
    repo = github.host(busy_repo("acme/app", events=3000))
    rejected = 401, {"message": "Bad credentials"}, {}
    github.intercept = lambda request: len(github.requests) > 9 and rejected

    for attempt in range(10):  # noqa: B007
        github.requests.clear()
        try:
            fetch("acme/app")
            break
        except InputError:
            events = fetch.events("acme/app")
            for type_, ((start, _),) in fetch.coverage("acme/app").items():
                assert all(event in events for event in happened(repo, start) if event[0] == type_)

    assert 3 <= attempt < 9
    assert fetch.events("acme/app") == happened(repo)
    assert len(fetch.stars("acme/app")) == 730


def test_archive_hours_of_the_same_period_add_nothing(github, fetch):
    repo = github.host(busy_repo("acme/app"))
    starred = [("WatchEvent", "started", "fan", at) for at in repo.stars]
    seen = [event for event in repo.events + starred if ago(400) <= event[3] < ago(100)]
    # The archive dates an event by when it was recorded, which can be a moment later.
    rows = [
        dict(zip(COLUMNS, (*event[:3], event[3] + SECOND), strict=True))
        | {"event_id": n, "repo_id": repo.id, "repo": repo.name}
        for n, event in enumerate(seen)
    ]
    covered = pl.DataFrame([{"start": ago(400), "end": ago(100)}], COVERAGE)
    fetch.store.add(Batch("hours", "archive", [pl.DataFrame(rows, EVENTS)], covered))

    fetch("acme/app")

    assert len(seen) > 50
    events = fetch.events("acme/app").elements()
    assert Counter(event for event in events if event[0] != "WatchEvent") == happened(repo)
    assert sum(fetch.stars("acme/app").values()) == sum(at >= TWO_YEARS_AGO for at in repo.stars)


def test_fetching_again_mends_a_store_that_lost_a_file(github, fetch):
    repo = github.host(busy_repo("acme/app", events=100, days=90))
    fetch("acme/app")
    min(fetch.store.root.glob("events/*/*.parquet")).unlink()

    again = Fetcher(github, fetch.workspace)
    again("acme/app", since="7d")

    assert again.events("acme/app") == happened(repo)
