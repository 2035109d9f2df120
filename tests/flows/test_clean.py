import os
import time

from tasks.runtime.run import running
from tests.task_log import recording
from tests.tasks.runtime import toy


def load(cli, text):
    source = cli.workspace.root.with_name("numbers.txt")
    source.write_text(text)
    return toy.load(source)


def age(cli, days):
    then = time.time() - days * 86_400
    for path in cli.workspace.cache.rglob("*"):
        os.utime(path, (then, then))


def test_clean_removes_unused_results_and_nothing_else(cli):
    kept = [cli.workspace.store / "events.parquet", cli.workspace.runs / "old" / "forecast.parquet"]
    for path in kept:
        path.parent.mkdir(parents=True)
        path.write_text("mine")
        os.utime(path, (0, 0))
    with running(cli.workspace):
        unused, used = load(cli, "1"), load(cli, "2")
        age(cli, days=20)
        load(cli, "2")

    assert "Removed 1 cached" in cli("clean").out
    assert (unused.folder.exists(), used.folder.exists()) == (False, True)
    assert "Removed 1 cached" in cli("clean", "--older-than", 0).out
    assert [path.read_text() for path in kept] == ["mine", "mine"]
    with running(cli.workspace), recording() as log:
        assert (load(cli, "1") / "numbers.txt").read_text() == "1"
    assert log.computed == ["load"]


def test_clean_spares_what_a_run_is_using(cli):
    with running(cli.workspace):
        old = load(cli, "1")
    age(cli, days=1)
    with running(cli.workspace):
        in_use = load(cli, "2")
        cli("clean", "--older-than", 0)
        assert (old.folder.exists(), in_use.folder.exists()) == (False, True)


def test_clean_leaves_the_users_own_files_in_a_folder_called_cache(cli):
    mine = [cli.workspace.cache / kind / "thesis.txt" for kind in ("results", "drafts", "active")]
    for path in mine:
        path.parent.mkdir(parents=True)
        path.touch()
    with running(cli.workspace):
        load(cli, "1")
    age(cli, days=20)
    assert "Removed 1 cached" in cli("clean").out
    assert all(path.exists() for path in mine)
