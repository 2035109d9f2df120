"""What a token adds to the commits that git brings."""

import pytest

from storage.git.remote import parse_remote
from storage.store.store import Store
from storage.workspace import Workspace
from tasks import git as task
from tests.storage.git.hosting import GitHost
from tests.storage.git.stored import ago, pushes, selection
from tests.storage.github.fetching import TOKEN
from tests.storage.github.server import GitHub
from tests.storage.github.world import Repo

NAMES = ["acme/shelved", "acme/old", "acme/new"]


@pytest.fixture
def github():
    with GitHub() as github:
        events = [("IssuesEvent", "opened", "ann", ago(400)), ("WatchEvent", None, "bob", ago(400))]
        github.host(Repo("acme/shelved", events=events, archived=True))
        github.rename(github.host(Repo("acme/old")), "acme/new")
        github.host(Repo("acme/private"))
        yield github


@pytest.fixture
def update(github, tmp_path, monkeypatch):
    def update(repos, token=TOKEN):
        monkeypatch.setattr(task, "find_token", lambda secret: token)
        return task.update_repos.fn(Workspace(tmp_path), list(map(parse_remote, repos)), github.url)

    with GitHost(tmp_path) as host:
        for name, value in host.environment.items():
            monkeypatch.setenv(name, value)
        for name in NAMES:
            host.repo(name).commit(ago(5))
        yield update


def test_one_request_adds_archived_moved_stars_and_open_issues(update, github, tmp_path):
    updated = update([*NAMES, "acme/private", "acme/typo", "git.example/inner/tool"])

    assert [(s.state, s.archived, s.moved_to, s.stars, s.open_issues) for s in updated.repos] == [
        ("current", True, None, 1, 1),
        ("current", False, "acme/new", 0, 0),
        ("current", False, None, 0, 0),
        ("failed", False, None, 0, 0),
        ("gone", None, None, None, None),
        ("failed", None, None, None, None),
    ]
    (request,) = github.requests
    assert "inner" not in str(request.body) and updated.notes == []
    store = Store(Workspace(tmp_path))
    assert selection(store, "acme/shelved").repos["state"].item() == "archived"
    assert pushes(store, "acme/old") == pushes(store, "acme/new") == [(ago(5), "Ann Lee")]


def test_without_a_token_the_api_is_not_asked(update, github):
    updated = update(NAMES[:1], token=None)
    assert github.requests == [] and "unknown" in updated.notes[0]
    assert (updated.repos[0].state, updated.repos[0].archived) == ("current", None)


@pytest.mark.parametrize("answer", [(401, {}, {}), (403, {}, {"Retry-After": 3000})])
def test_an_api_that_fails_or_asks_for_a_long_wait_costs_no_commits(update, github, answer):
    github.intercept = lambda request: answer
    updated = update(NAMES[:1])
    assert updated.new_events == 1 and "API failed" in updated.notes[0]
