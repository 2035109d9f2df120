"""`fetch` and `profiles fetch` as users run them, against the stand-in API."""

import json
import subprocess
import sys
import threading
from collections import Counter
from datetime import UTC, datetime, timedelta

import httpx
import polars as pl
import pytest

from storage.cohort import Cohort
from tests.shared_data import shared
from tests.storage.github.fetching import LATER, TOKEN, Fetcher
from tests.storage.github.server import SERVER_ERROR, GitHub
from tests.storage.github.world import COLUMNS, NOW, Repo, ago, busy_repo, replayed


@pytest.fixture(autouse=True)
def no_real_token_or_service(monkeypatch):
    for variable in ("GITHUB_TOKEN", "GH_TOKEN", "GITHUB_API_URL"):
        monkeypatch.delenv(variable, raising=False)
    with GitHub() as default:
        monkeypatch.setattr("storage.github.state.PUBLIC_API", default.url)
        yield
    assert default.requests == []


@pytest.fixture
def github():
    with GitHub(datetime.now(UTC).replace(microsecond=0)) as github:
        yield github


def kept_by_prefect(api):
    from flows.server.connection import send_what_is_queued

    send_what_is_queued()
    kinds = ("flow_runs", "task_runs", "logs", "artifacts")
    orders = ("START_TIME_DESC", "EXPECTED_START_TIME_DESC", "TIMESTAMP_DESC", "CREATED_DESC")
    return json.dumps(
        [
            httpx.post(f"{api}/{kind}/filter", json={"sort": order}, timeout=60)
            .raise_for_status()
            .json()
            for kind, order in zip(kinds, orders, strict=True)
        ]
    )


def test_fetch_then_refresh_then_profiles_keep_the_token_to_themselves(
    cli, github, monkeypatch, prefect_server
):
    actors = ["ann"] * 3 + ["deleted"] * 2 + ["rare"]
    comments = [("IssueCommentEvent", "created", a, ago(n + 1)) for n, a in enumerate(actors)]
    github.host(Repo("acme/app", events=comments))
    github.users = {"ann": {"repos": [(5, 1)], "location": "Oslo"}, "rare": {"repos": []}}
    monkeypatch.setenv("GH_TOKEN", TOKEN + "\n")
    options = ("--api-url", github.url, "--since", "2026-01-01", "--save-as", "mine")

    first = cli("fetch", "--repo", "acme/app", "--repo", "acme/typo", *options)
    second = cli("fetch", "--cohort", "mine", "--since", "2026-01-01")
    profiles = cli("profiles", "fetch", "--cohort", "mine", "--users", "2")
    rest = cli("profiles", "fetch")

    assert "6 new events" in first.out and "acme/typo: not found" in first.out
    assert "roughly" in first.err and "0 new events" in second.out
    assert "1 are deleted or renamed" in profiles.out
    asked = [set(r.body["variables"].values()) - {None} for r in github.requests if r.body]
    assert asked == [{"ann", "deleted"}, {"rare"}]
    users = Fetcher(github, cli.workspace).store.select(Cohort(), LATER).users
    assert users.filter(actor="ann")["country", "stars", "impact"].rows() == [("NO", 5, 1)]

    assert {request.headers["authorization"] for request in github.requests} == {f"Bearer {TOKEN}"}
    kept = kept_by_prefect(prefect_server)
    assert "acme/typo" in kept
    assert TOKEN not in kept + repr([first, second, profiles, rest])
    files = [path for path in cli.workspace.root.rglob("*") if path.is_file()]
    assert not any(TOKEN.encode() in path.read_bytes() for path in files)


def test_the_token_may_be_a_prefect_secret(cli, github):
    from prefect.blocks.system import Secret

    github.host(busy_repo("acme/app"))
    command = ("fetch", "--repo", "acme/app", "--api-url", github.url)
    assert "60 requests an hour" in cli(*command).err
    assert "no anonymous" in cli("profiles", "fetch", "--api-url", github.url, fails=True).err
    assert "no secret named" in cli(*command, "--token-secret", "stand-in", fails=True).err

    Secret(value=TOKEN).save("stand-in")
    cli(*command, "--token-secret", "stand-in")

    assert github.requests[-1].headers["authorization"] == f"Bearer {TOKEN}"


def test_a_fetch_is_all_that_both_forecasts_need_even_while_stars_lag_a_day(cli, tmp_path):
    names = ["acme/a", "acme/b", "acme/c"]
    with GitHub(NOW.replace(hour=3)) as github:
        for seed, name in enumerate(names):
            github.host(busy_repo(name, events=900, seed=seed))
        cli("fetch", "--owner", "acme", "--api-url", github.url)

    cli("simulate", "--model", "own-rate", "--out", "events")
    cli("popularity", "--model", "median5", "--out", "stars")

    paths = pl.read_parquet(tmp_path / "events/paths.parquet")
    assert set(paths["repo"]) == set(names) and set(paths["origin"]) == {NOW.replace(hour=0)}
    forecasts = pl.read_parquet(tmp_path / "stars/forecasts.parquet")
    future = forecasts.filter(pl.col("bin_start").dt.date() >= ago(1).date()).drop_nulls("forecast")
    assert set(future["repo", "signal"].rows()) == {
        (name, signal) for name in names for signal in ("stars", "forks")
    }


def test_real_histories_are_reproduced_exactly_through_every_kind_of_trouble(cli, monkeypatch):
    names = ["rstudio/shiny", "posit-dev/air", "has2k1/plotnine"]
    since = datetime(2016, 1, 1, tzinfo=UTC)
    table = pl.read_parquet(shared("data/events/posit.parquet"))
    table = table.filter(pl.col("repo").is_in(names), pl.col("created_at") < NOW)
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    with GitHub() as github:
        shiny, air, plotnine = (github.host(replayed(table, name)) for name in names)
        github.rename(air, "posit-dev/fresh-air")
        command = ["fetch", "--since", "2016-01-01", "--api-url", github.url]
        command += [word for name in [*names, "posit-dev/deleted"] for word in ("--repo", name)]

        read_before = kill_a_fetch(github, command, after_comment_pages=35)
        trouble = {9: lambda: github.slow_down(1), 14: lambda: SERVER_ERROR}
        trouble[20] = lambda: (403, {"message": "API rate limit exceeded"}, used_up(github))
        github.requests.clear()
        github.intercept = lambda request: trouble.pop(len(github.requests), lambda: None)()
        resumed = cli(*command)

        assert not trouble and github.too_early == 0
        assert resumed.err.count("rate limit is reached") == 2
        sinces = [r.query["since"] for r in github.requests if "shiny/issues/comments" in r.path]
        assert read_before[0] < sinces[0] <= read_before[-1]

        del github.repos[plotnine.id]
        github.requests.clear()
        github.sleep(60)
        assert "has2k1/plotnine: gone" in cli("fetch", "--api-url", github.url).out
        assert sum(shiny.name in request.path for request in github.requests) <= 6

    stored = Fetcher(github, cli.workspace)
    for name in names:
        real = table.filter(pl.col("created_at") >= since, repo=name)
        events = stored.events(name)
        assert Counter(real.filter(pl.col("type") != "WatchEvent")[COLUMNS].rows()) == Counter(
            event for event in events.elements() if event[0] != "CreateEvent"
        )
        starred = Counter(real.filter(type="WatchEvent")["created_at"].dt.date())
        days = pl.date_range(since.date(), NOW.date() - timedelta(days=1), eager=True)
        assert stored.stars(name) == {day: starred[day] for day in days}


def used_up(github):
    return {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(github.now().timestamp()) + 1}


def kill_a_fetch(github, command, after_comment_pages):
    """Returns the moments from which it had asked for comments."""
    sinces, reached, killed = [], threading.Event(), threading.Event()

    def hold(request):
        if request.path.endswith("/issues/comments"):
            sinces.append(request.query["since"])
            if len(sinces) == after_comment_pages:
                reached.set()
                killed.wait()

    github.intercept = hold
    program = "from flows.cli.main import main; main()"
    with subprocess.Popen([sys.executable, "-c", program, *command]) as process:
        try:
            while not reached.wait(0.1):
                assert process.poll() is None
        finally:
            process.kill()
            killed.set()
    return sinces
