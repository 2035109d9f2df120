"""Cloning and updating from a loopback host, and what the store then holds."""

from datetime import timedelta

import polars as pl
import pytest

from storage.git import clones, command, update
from storage.schema import COVERAGE, EVENTS, Batch
from storage.store.store import Store
from tests.storage.git.hosting import git
from tests.storage.git.stored import NOW, ago, check, covered, pushes, selection
from tests.storage.github import world
from tests.storage.github.fetching import Fetcher
from tests.storage.github.server import GitHub

HISTORY = [(ago(40), "Ann Lee"), (ago(30), "Bob Ray"), (ago(20), "Ann Lee")]


@pytest.fixture
def app(host):
    repo = host.repo("acme/app")
    repo.commits(HISTORY)
    return repo


def states(updated):
    return [status.state for status in updated.repos]


def test_commits_and_tags_are_stored_and_observed_from_before_the_first_until_now(app, store):
    app.commit(ago(10), branch="release", parent=app.tips["main"])
    app.tag("v1", ago(9), branch="release")

    check(store, "acme/app")

    assert pushes(store) == HISTORY
    assert selection(store).events.filter(type="CreateEvent")["created_at"].to_list() == [ago(9)]
    assert set(covered(store)) == {"PushEvent", "CreateEvent"}
    start, end = covered(store)["PushEvent"]
    assert start < ago(400) and end >= NOW
    (clone,) = store.workspace.clones.glob("*.git")
    kinds = git(clone, "cat-file", "--batch-all-objects", "--batch-check=%(objecttype)")
    assert set(kinds.split()) == {"commit", "tag"}
    files = [path for path in store.root.rglob("*") if path.is_file()]
    assert not any(b"people.example" in path.read_bytes() for path in files)


def test_later_runs_store_only_what_is_new(app, store):
    app.tag("v1", ago(19))
    check(store, "acme/app")
    assert check(store, "acme/app").new_events == 0
    app.commit(ago(25), "Cat Orr")  # made before the last run, and pushed after it
    app.tag("v2", ago(1))

    assert check(store, "acme/app").new_events == 2
    assert pushes(store) == sorted([*HISTORY, (ago(25), "Cat Orr")])


def test_a_force_push_counts_nothing_twice_and_loses_nothing(app, store):
    check(store, "acme/app")
    del app.tips["main"]
    app.commits([*HISTORY[:2], (ago(2), "Ann Lee")], committer="Rewriter")

    assert states(check(store, "acme/app")) == ["current"]
    assert pushes(store) == [*HISTORY, (ago(2), "Ann Lee")]


def test_a_new_default_branch_is_followed_and_a_missing_one_is_made_up_for(app, host, store):
    headless = host.repo("acme/headless")
    headless.commits(HISTORY, branch="trunk")
    check(store, "acme/app", "acme/headless")
    app.commit(ago(1), branch="next", parent=app.tips["main"])
    git(app.path, "symbolic-ref", "HEAD", "refs/heads/next")

    assert states(check(store, "acme/app", "acme/headless")) == ["current"] * 2
    assert pushes(store) == [*HISTORY, (ago(1), "Ann Lee")]
    assert pushes(store, "acme/headless") == HISTORY


def test_empty_missing_and_failing_repositories_stop_no_other(app, host, store, monkeypatch):
    monkeypatch.setattr(clones, "_SECONDS_BEFORE_RETRY", 0)
    empty = host.repo("acme/empty")
    host.repo("group/team/tool").commits(HISTORY)
    failures = iter([502])
    host.intercept = lambda path: 500 if "broken" in path else "app" in path and next(failures, 0)
    repos = [
        "acme/empty",
        "acme/typo",
        "acme/broken",
        "acme/app",
        "git.example/group/team/tool.git",
    ]

    updated = check(store, *repos)

    assert states(updated) == ["empty", "gone", "failed", "current", "current"]
    assert "500" in updated.repos[2].reason
    assert pushes(store, updated.repos[4].repo) == HISTORY
    empty.commit(ago(1))
    assert states(check(store, "acme/empty")) == ["current"]


def test_a_deleted_repository_keeps_its_history_and_may_come_back(app, store, tmp_path):
    check(store, "acme/app")
    observed = covered(store)
    app.path.rename(tmp_path / "away")

    assert states(check(store, "acme/app")) == ["gone"]
    assert pushes(store) == HISTORY and covered(store) == observed
    assert selection(store).repos["state"].item() == "gone"
    (tmp_path / "away").rename(app.path)
    check(store, "acme/app")
    assert selection(store).repos["state"].item() == "active"


def test_a_host_that_hangs_is_given_up_on(host, store, monkeypatch):
    monkeypatch.setattr(command, "SECONDS_OF_SILENCE", 0.3)
    monkeypatch.setattr(clones, "MOST_HANGS", 2)
    monkeypatch.setattr(update, "AT_ONCE", 2)
    host.intercept = lambda path: "hang"

    updated = check(store, *[f"acme/app{n}" for n in range(50)])

    assert states(updated) == ["failed"] * 50 and len(host.requests) <= 3
    assert "sent nothing" in updated.repos[0].reason and "not tried" in updated.repos[-1].reason


def test_nothing_prompts_and_a_hooks_variables_mislead_nothing(app, store, tmp_path, monkeypatch):
    asker = tmp_path / "ask"
    asker.write_text(f"#!/bin/sh\ntouch {tmp_path}/asked\n")
    asker.chmod(0o755)
    for name in ("GIT_ASKPASS", "SSH_ASKPASS"):
        monkeypatch.setenv(name, str(asker))
    monkeypatch.setenv("GIT_OBJECT_DIRECTORY", str(tmp_path / "elsewhere"))

    assert states(check(store, "acme/private", "acme/app")) == ["gone", "current"]
    assert not (tmp_path / "asked").exists() and not (tmp_path / "elsewhere").exists()


@pytest.mark.parametrize("lost", [".", "config", "objects", "objects/pack"])
def test_a_damaged_or_deleted_clone_is_made_anew(app, store, tmp_path, lost):
    check(store, "acme/app")
    (clone,) = store.workspace.clones.glob("*.git")
    (clone / lost).rename(tmp_path / "lost")
    app.commit(ago(1))

    assert check(store, "acme/app").new_events == 1


def test_many_repositories_are_one_commit_to_the_store(host, store):
    names = [f"acme/app{n}" for n in range(5)]
    for name in names:
        host.repo(name).commits(HISTORY)
    assert check(store, *names).new_events == 15
    assert len(store.sources()) == 1 and len(next(iter(store.sources().values())).spans) == 2


def test_pushes_that_the_archive_saw_are_not_counted_again(app, store):
    pushed = ago(30) + timedelta(minutes=5)
    row = {"event_id": 1, "type": "PushEvent", "created_at": pushed, "actor": "bob"}
    events = pl.DataFrame([row | {"repo_id": 7, "repo": "acme/app"}], EVENTS)
    hours = pl.DataFrame([{"start": ago(35), "end": ago(25)}], COVERAGE)
    store.add(Batch("hours", "archive", [events], hours))

    check(store, "acme/app")

    assert pushes(store) == [HISTORY[0], (pushed, "bob"), HISTORY[2]]


@pytest.mark.parametrize("log_is_refused", [False, True])
def test_pushes_that_were_fetched_are_not_counted_again(app, store, log_is_refused):
    with GitHub(NOW) as github:
        repo = github.host(world.Repo("acme/app", ago(41)))
        repo.refusals = {"activity": 403} if log_is_refused else {}
        for when, _ in HISTORY:
            repo.add("PushEvent", None, "ann", when + timedelta(minutes=5))
            repo.commit("ann", when)
        Fetcher(github, store.workspace)("acme/app", since="35d", types=["pushes"])

    check(store, "acme/app")

    assert len(pushes(store)) == 3 and pushes(store)[0] == HISTORY[0]


def test_a_store_that_lost_a_file_is_mended_from_the_clones(app, host, store):
    host.repo("acme/other").commits(HISTORY)
    check(store, "acme/app", "acme/other")
    next(store.root.glob("events/*/*.parquet")).unlink()

    for name in ("acme/app", "acme/other"):
        check(store, name)

    mended = Store(store.workspace)
    assert pushes(mended) == pushes(mended, "acme/other") == HISTORY


@pytest.mark.parametrize("status", [401, 404])
def test_a_mirror_that_shows_nothing_makes_nothing_gone(app, host, store, status):
    host.repo("acme/other").commits(HISTORY)
    check(store, "acme/app", "acme/other")
    host.intercept = lambda path: status

    assert states(check(store, "acme/app", "acme/other")) == ["failed", "failed"]
    assert selection(store).repos["state"].item() != "gone"


def test_only_a_public_forge_means_gone_when_it_asks_for_credentials(app, host, store):
    host.intercept = lambda path: 404 if "deleted" in path else None
    own = [f"git.example/acme/{name}.git" for name in ("app", "private", "deleted")]

    assert states(check(store, *own, "acme/private")) == ["current", "failed", "gone", "gone"]


def test_a_missing_password_is_a_failure(host, store, monkeypatch):
    mirror = host.url.replace("//", "//s3cret@")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.{mirror}/.insteadOf")

    (status,) = check(store, "acme/private").repos

    assert status.state == "failed"
    assert status.reason == "git could not fetch it: it has no credentials for the host."
