"""Users' profiles."""

from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from storage.errors import InputError
from storage.github.countries import country_of
from storage.github.users import fetch_profiles, gh_impact, give_up_lost_profiles, recently_asked
from storage.store.store import Store
from tests.storage.github.server import SERVER_ERROR
from tests.storage.github.world import NOW
from tests.storage.store.batches import batch, covers, event


def read(fetch, logins):
    with fetch.client() as client:
        return fetch_profiles(client, fetch.store, logins)


def test_profiles_come_in_batches_and_deleted_accounts_stop_nothing(github, fetch):
    github.users = {f"user{n}": {"repos": [], "followers": n} for n in range(47)}
    repos = [(9, 1), (4, 2), (3, 0), (3, 0)] + [(0, 1)] * 146
    github.users["ann"] = {"repos": repos, "following": 2, "location": "Lyon, France"}
    odd = 'x") { id } #'

    profiles = read(fetch, [*github.users, odd, "ci[bot]"])

    facts = {row["actor"]: row for row in profiles.facts}
    assert [facts[f"user{n}"]["followers"] for n in range(47)] == list(range(47))
    expected = {"country": "FR", "following": 2, "repos": 150, "stars": 19, "forks": 149}
    assert (expected | {"impact": 3, "user_type": "User"}).items() <= facts["ann"].items()
    assert facts["ci[bot]"]["user_type"] == "Bot"
    assert profiles.missing == [odd]
    assert len(github.requests) == 3
    assert not any(odd in request.body["query"] for request in github.requests)
    assert recently_asked(fetch.store, NOW) == {*facts, odd}
    assert recently_asked(fetch.store, NOW + timedelta(days=31)) == set()


def test_fetching_lost_profiles_again_mends_the_store(github, fetch):
    github.users = {"ann": {"repos": [], "followers": 3}}
    fetch.store.add(batch("github/repos/1", "api", [event("o/a", 1)], [covers(0, 2, repo="o/a")]))
    read(fetch, ["ann"])
    next((fetch.store.root / "user_facts").iterdir()).unlink()
    fetch.store = Store(fetch.workspace)
    with pytest.raises(InputError, match=r"users there came from fetched profiles\. "):
        fetch.store.summary()

    give_up_lost_profiles(fetch.store)
    assert recently_asked(fetch.store, NOW) == set()
    read(fetch, ["ann"])
    fetch.store.compact()
    assert fetch.store.summary().rows == {"user_facts": 1}


def test_one_account_that_times_out_costs_only_itself(github, fetch):
    github.users = {f"user{n}": {"repos": []} for n in range(25)}
    github.intercept = lambda request: (
        "user0" in request.body["variables"].values() and SERVER_ERROR
    )

    profiles = read(fetch, list(github.users))

    assert list(profiles.failed) == ["user0"] and len(profiles.facts) == 24
    assert "user0" not in recently_asked(fetch.store, NOW)


def test_the_graphql_limit_comes_with_status_200_and_is_waited_out(github, fetch):
    github.users = {"ann": {"repos": []}}
    read(fetch, ["ann"])
    github.use_up("graphql")
    assert len(read(fetch, ["ann"]).facts) == 1
    assert github.now() >= NOW + timedelta(hours=1)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 12), max_size=15))
def test_impact_follows_its_definition(stars):
    assert gh_impact(stars) == max(n for n in range(16) if sum(s >= n for s in stars) >= n)


@pytest.mark.parametrize(
    ("location", "country"),
    [
        ("Berlin, Germany", "DE"),
        ("Paris", "FR"),
        ("Paris, Texas", "US"),
        ("London, Ontario", "CA"),
        ("London, U.K.", "GB"),
        ("Austin, TX", "US"),
        ("San Francisco, CA", "US"),
        ("Toronto, CA", "CA"),
        ("Santa Fe, New Mexico", "US"),
        ("Tbilisi, Georgia", "GE"),
        ("São Paulo - Brasil 🇧🇷", "BR"),
        ("based in japan", "JP"),
        ("Hangzhou", "CN"),
        ("Georgia", None),
        ("France / Spain", None),
        ("come join us", None),
        ("Earth", None),
        (" , ", None),
        (None, None),
    ],
)
def test_a_location_gives_a_country_only_where_it_is_clear(location, country):
    assert country_of(location) == country


def test_large_accounts_are_read_unordered_and_summed_only_if_whole(github, fetch):
    github.users = {
        "large": {"repos": [(0, 0)] * 1200 + [(500, 7)]},
        "vast": {"repos": [(1, 1)] * 10_001},
    }
    github.intercept = lambda request: "orderBy" in request.body["query"] and SERVER_ERROR

    large, vast = read(fetch, ["large", "vast"]).facts

    assert (large["repos"], large["stars"], large["forks"]) == (1201, 500, 7)
    assert vast["repos"] == 10_001 and "stars" not in vast
    assert all("x-github-api-version" in request.headers for request in github.requests)
