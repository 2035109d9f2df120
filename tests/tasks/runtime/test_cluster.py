"""Against a real Dask scheduler and two worker processes."""

from contextlib import suppress

import psutil
import pytest
from prefect import flow, unmapped

from storage.errors import InputError
from storage.workspace import Workspace
from tasks.runtime import cluster
from tasks.runtime.code import Code
from tasks.runtime.futures import gather
from tasks.runtime.run import running
from tests.tasks.runtime import toy
from tests.waiting import eventually, has_ended


def started(folder, shard):
    return [int(path.name.split("-")[2]) for path in folder.glob(f"started-{shard}-*")]


@pytest.fixture
def numbers(stages, tmp_path):
    (tmp_path / "numbers.txt").write_text("1 2 3 4")
    return toy.load(tmp_path / "numbers.txt")


def test_results_equal_a_local_runs_when_a_worker_is_killed_midway(dask, numbers, tmp_path):
    def submit():
        return toy.scale.map(unmapped(numbers), range(4), 7, str(tmp_path))

    @flow
    def with_a_kill():
        futures = submit()
        [first] = eventually(lambda: started(tmp_path, 0))
        victim = psutil.Process(first).parent()
        assert victim.pid in [worker.pid for worker in dask.workers]
        victim.kill()
        eventually(lambda: has_ended(first))
        (tmp_path / "hold-0").unlink()
        return gather(futures)

    (tmp_path / "hold-0").touch()
    with running(Workspace(tmp_path / "shared"), cluster=dask.address):
        on_cluster = with_a_kill()
    dask.add_worker()

    assert len(started(tmp_path, 0)) == 2
    assert on_cluster == flow(lambda: gather(submit()))()
    assert [(shard / "value.txt").read_text() for shard in on_cluster] == ["7", "14", "21", "28"]


def test_an_interruption_stops_the_shards_on_the_cluster(dask, numbers, tmp_path):
    (tmp_path / "hold-0").touch()

    @flow
    def interrupted():
        with suppress(KeyboardInterrupt), running(Workspace(tmp_path), cluster=dask.address):
            toy.scale.submit(numbers, 0, 7, str(tmp_path))
            eventually(lambda: started(tmp_path, 0))
            raise KeyboardInterrupt

    interrupted()
    [shard] = started(tmp_path, 0)
    assert eventually(lambda: has_ended(shard))


def test_a_worker_with_other_code_is_refused(dask, numbers, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "code_of", lambda module: Code([], "newer"))
    with running(Workspace(tmp_path), cluster=dask.address), pytest.raises(InputError) as refusal:
        toy.scale(numbers, 0, 7, str(tmp_path))
    assert "Install the same versions" in str(refusal.value)


def test_a_wrong_address_gets_a_message(tmp_path):
    with (
        pytest.raises(InputError, match="No Dask scheduler with a worker answers"),
        running(Workspace(tmp_path), cluster="nonsense://"),
    ):
        pass
