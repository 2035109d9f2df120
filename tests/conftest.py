"""One real Prefect server for the whole session, and ways to run commands and stages on it."""

import os
import tempfile
import threading
from dataclasses import dataclass

import pytest

from flows.cli.main import run as run_command_line
from flows.server.process import NO_TELEMETRY, server_process
from storage.workspace import Workspace
from tasks.runtime.run import Run, running
from tests.dask_cluster import dask_cluster
from tests.task_log import recording

# Before any test module imports Prefect: keep it away from the developer's own server and home.
for variable in [name for name in os.environ if name.startswith(("PREFECT_", "GITEVOLVE_"))]:
    del os.environ[variable]
_HOME = tempfile.TemporaryDirectory(prefix="gitevolve-tests-")
os.environ.update(
    NO_TELEMETRY,
    PREFECT_HOME=_HOME.name,
    PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL="CRITICAL",
    PREFECT_LOGGING_TO_API_WHEN_MISSING_FLOW="ignore",
)


@pytest.fixture(scope="session")
def prefect_server(tmp_path_factory):
    """The API address. Flows in this process, and commands started from it, use this server."""
    with (
        server_process(tmp_path_factory.mktemp("prefect"), temporary=True) as server,
        pytest.MonkeyPatch.context() as patch,
    ):
        from prefect.settings import PREFECT_API_URL, temporary_settings

        from flows.server.connection import send_what_is_queued

        patch.setenv("PREFECT_API_URL", server.api)
        server.wait()
        with temporary_settings({PREFECT_API_URL: server.api}):
            yield server.api
            send_what_is_queued()


@dataclass
class Ran:
    """A finished command. `computed` and `cached` list the names of its task runs."""

    code: int
    out: str
    err: str
    computed: list[str]
    cached: list[str]


@pytest.fixture
def cli(prefect_server, tmp_path, monkeypatch, capsys):
    """`cli("ingest", path)` runs in `tmp_path`, on the workspace `cli.workspace`.

    It asserts that the command succeeds, or with `fails=True` that it does not.
    """
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GITEVOLVE_WORKSPACE", str(tmp_path / "workspace"))

    def cli(*arguments, fails=False):
        capsys.readouterr()
        with recording() as log:
            code = run_command_line([str(argument) for argument in arguments])
        ran = Ran(code, *capsys.readouterr(), log.computed, log.cached)
        assert (code != 0) == fails, ran
        return ran

    cli.workspace = Workspace(tmp_path / "workspace")
    return cli


@pytest.fixture
def stages(prefect_server, tmp_path):
    """Lets a test call stages without a flow. Has `computed`, `cached`, `workspace`."""
    workspace = Workspace(tmp_path / "workspace")
    with running(workspace), recording() as log:
        log.workspace = workspace
        yield log


@pytest.fixture
def in_process(monkeypatch):
    """Stages run in the test's process, where its patches hold and no worker has to start."""
    one_at_a_time = threading.Lock()

    def run_in_worker(run, job, module):
        with one_at_a_time:
            return run.run_here(job)

    monkeypatch.setattr(Run, "run_in_worker", run_in_worker)


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """A scheduler at `dask.address`, with two worker processes."""
    with dask_cluster(tmp_path_factory.mktemp("dask")) as cluster:
        yield cluster
