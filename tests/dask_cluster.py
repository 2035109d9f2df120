"""A real Dask scheduler with two worker processes, on loopback."""

import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.waiting import eventually


class DaskCluster:
    def __init__(self, folder):
        self.folder = folder
        self.workers = []
        self.scheduler = self._start("scheduler", "--port=0", "--dashboard-address=127.0.0.1:0")

    @property
    def address(self):
        file = self.folder / "scheduler.json"
        eventually(lambda: file.exists() and file.read_text().endswith("}"))
        return json.loads(file.read_text())["address"]

    def add_worker(self):
        options = ("--no-nanny", "--nthreads=1", f"--local-directory={self.folder}")
        self.workers.append(self._start("worker", *options))

    def _start(self, role, *options):
        common = [f"--scheduler-file={self.folder}/scheduler.json", "--host=127.0.0.1"]
        with (self.folder / "dask.log").open("a") as log:
            return subprocess.Popen(
                [sys.executable, "-m", "dask", role, *common, "--no-dashboard", *options],
                # From the checkout, so that workers can import the tests' own stages.
                cwd=Path(__file__).parents[1],
                stdout=log,
                stderr=log,
            )


@contextmanager
def dask_cluster(folder):
    from distributed import Client

    cluster = DaskCluster(folder)
    try:
        cluster.add_worker()
        cluster.add_worker()
        with Client(cluster.address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=240)
        yield cluster
    finally:
        for process in [*cluster.workers, cluster.scheduler]:
            process.kill()
            process.wait()
