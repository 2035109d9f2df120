import os
import shutil
import threading
import time
from contextlib import suppress
from contextvars import copy_context
from datetime import timedelta

import pytest
from prefect import Task, flow, task, unmapped

from flows.cli.progress import showing_progress
from storage.errors import InputError
from tasks.runtime.cache import Cache
from tasks.runtime.futures import TasksFailed, gather
from tasks.runtime.run import running
from tasks.runtime.stage import stage
from tests.tasks.runtime import toy
from tests.waiting import eventually

SHARDS = ["scale shard 0", "scale shard 1", "scale shard 2"]


@flow
def scaled_total(source, factor):
    shards = toy.scale.map(unmapped(toy.load.submit(source)), range(3), factor, str(source.parent))
    return gather([toy.total.submit(shards)])[0]


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "numbers.txt"
    path.write_text("1 2 3")
    return path


@pytest.fixture
def pipeline(stages, source):
    def run(factor=10):
        stages.computed.clear()
        stages.cached.clear()
        return int((scaled_total(source, factor) / "total.txt").read_text())

    return run


def test_only_what_follows_a_change_is_computed_again(stages, pipeline, source):
    assert pipeline() == 60
    assert sorted(stages.computed) == ["load", *SHARDS, "total"]

    assert pipeline() == 60
    assert (stages.computed, len(stages.cached)) == ([], 5)

    assert pipeline(factor=2) == 12
    assert stages.cached == ["load"]

    source.write_text("1 2 3\n")
    assert pipeline() == 60
    assert stages.computed == ["load"]

    source.write_text("1 2 4")
    assert pipeline() == 70


@pytest.mark.parametrize(
    "damage",
    [
        lambda result, cache: shutil.rmtree(result.folder),
        lambda result, cache: (result / "numbers.txt").unlink(),
        lambda result, cache: (result / "numbers.txt").write_text("9 2 3"),
        lambda result, cache: next(cache.glob("records/load-*")).write_text('{"resu'),
        lambda result, cache: shutil.rmtree(cache),
    ],
    ids=["folder gone", "file gone", "file changed", "record cut short", "cache gone"],
)
def test_a_damaged_result_is_computed_again(stages, source, damage):
    damage(toy.load(source), stages.workspace.cache)
    assert (toy.load(source) / "numbers.txt").read_text() == "1 2 3"
    toy.load(source)
    assert (stages.computed, stages.cached) == (["load", "load"], ["load"])


@pytest.mark.parametrize(
    ("switch", "reason"), [("fail", "switch is on"), ("crash", "process died")]
)
def test_a_failed_shard_is_named_and_alone_is_retried(stages, pipeline, tmp_path, switch, reason):
    (tmp_path / f"{switch}-1").touch()
    with pytest.raises(InputError, match=f"^scale shard 1 failed: .*{reason}"):
        pipeline()
    (tmp_path / f"{switch}-1").unlink()
    assert pipeline() == 60
    assert stages.computed == ["scale shard 1", "total"]


def test_a_forced_stage_runs_again_and_equal_files_leave_the_rest_cached(stages, pipeline):
    pipeline()
    with running(stages.workspace, force={"load"}):
        pipeline()
    assert stages.computed == ["load"]


def test_scratch_outlives_a_failure_and_is_no_part_of_the_result(stages, tmp_path):
    stop = tmp_path / "stop"
    stop.touch()
    with pytest.raises(InputError):
        toy.count(str(stop))
    stop.unlink()
    result = toy.count(str(stop))
    assert {path.name: path.read_text() for path in result.folder.iterdir()} == {"attempts": "xx"}


def test_two_runs_that_need_one_result_compute_it_once(stages, source, tmp_path, capsys):
    numbers = toy.load(source)
    (tmp_path / "hold-0").touch()

    def one_run():
        with running(stages.workspace), showing_progress():
            toy.scale(numbers, 0, 10, str(tmp_path))

    runs = [threading.Thread(target=copy_context().run, args=[one_run]) for _ in range(2)]
    for run in runs:
        run.start()
    try:
        eventually(lambda: "Waiting for another run" in capsys.readouterr().err)
    finally:
        (tmp_path / "hold-0").unlink()
    for run in runs:
        run.join()
    assert len(list(tmp_path.glob("started-0-*"))) == 1


def test_a_worker_is_single_threaded_and_can_talk(stages, capsys, monkeypatch):
    monkeypatch.setenv("POLARS_MAX_THREADS", "4")
    with showing_progress():
        pid, threads = map(int, (toy.inspect_worker() / "seen.txt").read_text().split())
    assert (pid != os.getpid(), threads) == (True, 1)
    assert capsys.readouterr().err == "[bold]Looking ...\n[red]hello[/red] :smile:\n"


def test_a_stage_is_a_plain_task_that_needs_no_set_up(prefect_server, source, monkeypatch):
    monkeypatch.setenv("GITEVOLVE_WORKSPACE", str(source.parent / "workspace"))

    @flow
    def users_own():
        return [toy.load(source=source, return_state=True) for _ in range(2)]

    states = users_own()
    assert type(toy.load) is Task
    assert [state.name for state in states] == ["Completed", "Cached"]
    assert states[1].result().folder.is_relative_to(source.parent / "workspace")


def test_a_stage_takes_prefects_options(stages, tmp_path):
    stop = tmp_path / "stop"
    stop.touch()
    patient = toy.count.with_options(retries=1, retry_condition_fn=lambda *_: not stop.unlink())
    assert (patient(str(stop)) / "attempts").read_text() == "xx"
    afresh = toy.count.with_options(refresh_cache=True)
    assert (afresh(str(stop)) / "attempts").read_text() == "x"


def test_an_interruption_cancels_the_tasks(stages, source, tmp_path):
    (tmp_path / "hold-0").touch()
    futures = []

    @flow
    def interrupted():
        with suppress(KeyboardInterrupt), running(stages.workspace):
            futures.append(toy.scale.submit(toy.load(source), 0, 1, str(tmp_path)))
            eventually(lambda: list(tmp_path.glob("started-0-*")))
            raise KeyboardInterrupt
        futures[0].wait()

    interrupted()
    assert futures[0].state.is_cancelled()


def test_an_argument_that_cannot_be_hashed_is_refused_rather_than_ignored(stages):
    with pytest.raises(TypeError, match="load cannot be cached"):
        toy.load(object())


def test_a_result_expires_when_prefect_is_told_so(stages, source):
    brief = toy.load.with_options(cache_expiration=timedelta(microseconds=1))
    assert [brief(source, return_state=True).name for _ in range(2)] == ["Completed"] * 2


def test_stages_from_one_function_are_told_apart_by_what_they_captured(stages):
    def writer_of(text):
        @stage(in_worker=False)
        def write(out):
            (out / "text").write_text(text)

        return write

    assert [(writer_of(text)() / "text").read_text() for text in "ab"] == ["a", "b"]


def test_an_error_that_cannot_leave_its_worker_is_not_blamed_on_memory(stages):
    @flow
    def failing():
        gather([toy.raise_unpicklable.submit()])

    with pytest.raises(TasksFailed, match="un-serialize"):
        failing()


def test_a_tasks_own_error_is_not_replaced_by_an_earlier_one(stages, tmp_path):
    @flow
    def goes_on_after_a_failure():
        toy.count(str(tmp_path), return_state=True)
        gather([task(lambda: 1 / 0).submit()])

    with pytest.raises(ZeroDivisionError):
        goes_on_after_a_failure()


def test_clean_spares_a_stage_at_work_in_a_users_flow(prefect_server, tmp_path, monkeypatch):
    monkeypatch.setenv("GITEVOLVE_WORKSPACE", str(tmp_path))

    @stage(in_worker=False)
    def cleaned_meanwhile(out):
        (out / "text").write_text("kept")
        Cache(out.parents[1]).clean(time.time() + 60)

    assert (cleaned_meanwhile() / "text").read_text() == "kept"
