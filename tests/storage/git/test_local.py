"""Clones that the user already has."""

import os
import shutil
from datetime import timedelta

import pytest

from storage.errors import InputError
from storage.git.local import is_clone, read_clone
from tests.storage.git.hosting import git
from tests.storage.git.stored import NOW, ago, check, covered, pushes

HISTORY = [(ago(days), "Ann Lee") for days in (900, 800, 700, 600)]


@pytest.fixture
def app(host):
    repo = host.repo("acme/app")
    repo.commits(HISTORY)
    return repo


@pytest.fixture
def clone(app, tmp_path):
    def clone(*options, when=NOW):
        """Makes the clone as it would be had it been made at that moment."""
        folder, address = tmp_path / "my clone", "https://github.com/acme/app.git"
        git(tmp_path, "clone", *options, address, folder, GIT_COMMITTER_DATE=when.isoformat())
        for path in folder.rglob("*"):
            os.utime(path, (when.timestamp(),) * 2)
        return folder

    return clone


@pytest.mark.parametrize("options", [[], ["--bare"], ["--mirror"], ["--filter=tree:0", "-n"]])
def test_a_stale_clone_covers_up_to_its_last_fetch(app, clone, store, options):
    folder = clone(*options, when=ago(500))
    app.commit(ago(100))

    store.add(read_clone(folder))
    assert is_clone(folder) and not is_clone(folder.parent)
    assert pushes(store) == HISTORY and covered(store)["PushEvent"][1] == ago(500)

    git(folder, "fetch", "origin", *["main:main"] * (options == ["--bare"]))
    store.add(read_clone(folder))
    assert len(pushes(store)) == 5 and covered(store)["PushEvent"][1] >= NOW


def test_neither_a_copy_nor_local_work_nor_a_failed_fetch_makes_a_clone_fresh(
    app, clone, store, tmp_path
):
    folder = clone(when=ago(500))
    git(folder, "fetch")
    copy = shutil.copytree(folder, tmp_path / "copy", copy_function=shutil.copy)
    author = ("-c", "user.name=Me", "-c", "user.email=me@people.example")
    git(folder, *author, "commit", "--allow-empty", "--message=Mine")
    shutil.rmtree(app.path)
    with pytest.raises(Exception, match="128"):
        git(folder, "fetch", GIT_TERMINAL_PROMPT="0")

    for each in (folder, copy / ".git"):
        store.add(read_clone(each))

    assert pushes(store) == HISTORY and covered(store)["PushEvent"][1] == ago(500)


def test_a_shallow_clone_covers_nothing_before_its_boundary(clone, store):
    batch = read_clone(clone("--depth=2"))
    store.add(batch)
    assert covered(store) == {"PushEvent": (ago(700), NOW)}
    assert "shallow" in batch.notes["summary"]


def test_a_repository_without_an_origin_covers_up_to_its_last_commit(app, store):
    store.add(read_clone(app.path))
    assert covered(store, "git.local/app")["PushEvent"][1] == ago(600) + timedelta(seconds=1)


def test_a_work_tree_a_clone_and_an_update_of_one_repository_count_once(clone, store, tmp_path):
    folder = clone()
    git(folder, "worktree", "add", tmp_path / "tree")
    for each in (folder, tmp_path / "tree"):
        store.add(read_clone(each))
    check(store, "acme/app")
    assert pushes(store) == HISTORY


def test_a_clones_own_configuration_runs_no_command(app, clone, tmp_path):
    folder, program = clone(), tmp_path / "program"
    program.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\nexit 1\n")
    program.chmod(0o755)
    settings = dict.fromkeys(
        ["core.fsmonitor", "core.pager", "gpg.program", "remote.more.uploadpack"], program
    )
    settings |= {"log.showSignature": "true", "protocol.allow": "always"}
    settings |= {"remote.more.url": app.path, "remote.more.promisor": "true"}
    for name, value in settings.items():
        git(folder, "config", name, value)
    assert read_clone(folder).coverage.height == 2

    # A commit that is missing makes git try to fetch it.
    (folder / ".git/refs/remotes/origin/main").write_text("1" * 40 + "\n")
    with pytest.raises(InputError, match="cannot read the clone"):
        read_clone(folder)

    assert not (tmp_path / "ran").exists()


def test_an_empty_repository_is_named(host):
    with pytest.raises(InputError, match="no commits"):
        read_clone(host.repo("acme/empty").path)
