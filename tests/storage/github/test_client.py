"""Waiting, retrying, and where the token may go."""

from datetime import timedelta

import pytest

from storage.errors import InputError
from storage.github.address import check_address
from storage.github.answers import Outage
from storage.github.client import Client
from storage.github.estimate import estimate_time
from storage.github.limits import Allowance
from tests.storage.github.fetching import TOKEN, happened
from tests.storage.github.server import SERVER_ERROR, GitHub
from tests.storage.github.world import NOW, Repo, busy_repo


def answers(github, *makers):
    waiting = list(makers)
    github.intercept = lambda request: waiting.pop(0)() if waiting else None


@pytest.fixture
def client(github, fetch):
    github.host(Repo("acme/app"))
    with fetch.client() as client:
        yield client


def test_an_anonymous_fetch_says_its_limit_and_never_asks_past_it(github, fetch):
    repo = github.host(busy_repo("acme/app"))
    github.limits["core"] = (5, 3600)

    fetched = fetch("acme/app", token=None)

    assert "60 requests an hour" in fetch.said[0] and "700 requests" in fetch.said[0]
    assert "2 hours" in fetch.said[1]
    assert fetch.events("acme/app") == happened(repo)
    assert len(github.slept) == (fetched.requests - 1) // 5 == 2
    assert not any("authorization" in request.headers for request in github.requests)


def test_an_allowance_used_up_elsewhere_is_waited_out(github, client):
    client.get("/repos/acme/app", dict)
    github.use_up("core")
    client.get("/repos/acme/app", dict)
    assert len(github.requests) == 3 and len(github.slept) == 1
    assert github.now() >= NOW + timedelta(hours=1)


def test_the_secondary_limit_is_obeyed_or_else_backed_off_from_a_minute(github, client):
    answers(github, github.slow_down, github.slow_down, lambda: github.slow_down(7))
    client.get("/repos/acme/app", dict)
    assert github.slept == [60, 120, 7] and github.too_early == 0


def test_a_limit_that_never_lifts_ends_the_run(github, client):
    github.intercept = lambda request: (429, b"", {})
    with pytest.raises(InputError, match="later to carry on"):
        client.get("/repos/acme/app", dict)
    assert len(github.requests) == 7


def test_server_errors_and_dropped_connections_are_retried(github, client):
    answers(github, lambda: SERVER_ERROR, lambda: (None, None, {}), lambda: (503, b"<html>", {}))
    assert client.get("/repos/acme/app", dict).items["full_name"] == "acme/app"
    assert github.slept == [1, 2, 4]


def test_a_service_that_is_down_ends_the_run_instead_of_failing_every_repository(github, fetch):
    github.intercept = lambda request: SERVER_ERROR
    with pytest.raises(InputError, match="HTTP 502"):
        fetch(*[f"acme/app{n}" for n in range(100)])
    assert len(github.requests) < 50


def test_a_rejected_token_ends_the_run(github, fetch):
    github.intercept = lambda request: (401, {"message": "Bad credentials"}, {})
    with pytest.raises(InputError, match="rejected the token"):
        fetch("acme/a", "acme/b")
    assert len(github.requests) == 1


def test_a_web_page_in_place_of_the_api_is_named(github, fetch):
    github.intercept = lambda request: (200, b"<html>Sign in</html>", {})
    with pytest.raises(InputError, match="Check --api-url"):
        fetch("acme/app")


@pytest.mark.parametrize("by", ["redirect", "link"])
def test_no_request_follows_the_api_to_another_host(github, client, by):
    with GitHub() as other:
        target = f"{other.url}/repos/acme/app"
        link = 200, {}, {"Link": f'<{target}>; rel="next"'}
        answers(github, lambda: link if by == "link" else (302, {}, {"Location": target}))
        with pytest.raises(Outage, match="outside the API"):
            list(client.pages("/repos/acme/app", dict))
        assert other.requests == []
    assert github.requests[0].headers["authorization"] == f"Bearer {TOKEN}"


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: Client("http://127.0.0.1", f"{TOKEN}\nmore"),
        lambda: Client("http://unencrypted.invalid", TOKEN),
        lambda: check_address(f"https://{TOKEN}@host.invalid"),
        lambda: check_address(f"https://host.invalid?access_token={TOKEN}"),
        lambda: check_address(TOKEN),
    ],
)
def test_a_token_that_could_leak_is_refused_without_being_quoted(attempt):
    with pytest.raises(InputError) as refusal:
        attempt()
    assert TOKEN not in str(refusal.value)


def test_the_time_estimate_counts_the_waits():
    allowance = Allowance(limit=60, remaining=10, reset=NOW.timestamp() + 600)
    assert estimate_time(10, allowance, NOW) < timedelta(minutes=1)
    # Ten now, sixty after ten minutes, and the last one an hour after that.
    assert estimate_time(71, allowance, NOW) // timedelta(minutes=1) == 70
