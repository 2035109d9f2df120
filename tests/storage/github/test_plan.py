"""Fetching less: chosen types, and repositories that have not changed."""

from datetime import date, timedelta
from typing import get_args

import pytest

from flows.settings.fetch import FetchedType
from storage.github.plan import FEEDS_OF_TYPE
from tests.storage.github.fetching import happened
from tests.storage.github.world import KINDS, NOW, ago, busy_repo

DAY_IN_SECONDS = 86400


def lists_read(github):
    names = {request.path.partition("acme/app")[2] for request in github.requests}
    github.requests.clear()
    return names - {""}


def test_only_the_chosen_types_are_asked_for_and_the_rest_can_follow(github, fetch):
    repo = github.host(busy_repo("acme/app"))

    fetch("acme/app", types=["forks", "stars"])

    assert lists_read(github) == {"/forks", "/stargazers/history"}
    assert set(fetch.coverage("acme/app")) == {"ForkEvent"}
    fetch("acme/app", types=get_args(FetchedType))
    assert fetch.events("acme/app") == happened(repo)
    assert set(get_args(FetchedType)) == set(FEEDS_OF_TYPE)


def test_an_unchanged_repository_costs_two_requests_and_is_still_observed(github, fetch):
    github.host(busy_repo("acme/app"))
    fetch("acme/app")
    github.sleep(7 * DAY_IN_SECONDS)

    assert fetch("acme/app").requests == 2

    ends = [end for ((_, end),) in fetch.coverage("acme/app").values()]
    assert len(ends) == 8 and min(ends) >= NOW + timedelta(days=7)
    assert fetch.stars("acme/app")[date(2026, 6, 23)] == 0


@pytest.mark.parametrize(("type_", "action"), KINDS)
def test_any_one_change_is_found(github, fetch, type_, action):
    repo = github.host(busy_repo("acme/app", events=100, days=30))
    fetch("acme/app", since="40d")
    repo.add(type_, action, "newcomer", NOW + timedelta(days=1))
    github.sleep(3 * DAY_IN_SECONDS)

    fetch("acme/app", since="40d")

    assert fetch.events("acme/app") == happened(repo)
    assert sum(fetch.stars("acme/app").values()) == len(repo.stars)


def test_stars_of_the_day_that_was_unfinished_at_the_last_fetch_are_not_lost(github, fetch):
    repo = github.host(busy_repo("acme/app"))
    repo.add("WatchEvent", "started", "fan", ago(hours=1))
    fetch("acme/app", types=["stars", "forks"])
    github.sleep(DAY_IN_SECONDS)
    fetch("acme/app", types=["stars", "forks"])
    assert fetch.stars("acme/app")[NOW.date()] == 1


def test_a_change_that_the_profile_hides_is_found_within_a_month(github, fetch):
    repo = github.host(busy_repo("acme/app"))
    fetch("acme/app")
    del repo.forks[0]
    repo.add("ForkEvent", None, "newcomer", NOW + timedelta(days=1))

    for _ in range(2):
        github.sleep(16 * DAY_IN_SECONDS)
        fetch("acme/app")

    assert fetch.events("acme/app") == happened(repo)
