"""Jobs on an existing Dask cluster.

Only a task's body travels. Its state and its cache record stay with the flow, so the cluster
needs no route to the Prefect server (which listens on loopback), a cached shard is never sent,
and a shard that Dask moves off a lost worker is still one task run.
"""

import importlib
import logging
import multiprocessing
import uuid
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

import cloudpickle

from storage.errors import InputError
from tasks.runtime.code import code_of
from tasks.runtime.failure import WorkerDied
from tasks.runtime.progress import logger
from tasks.runtime.workers import Job, Workers

SECONDS_TO_CONNECT = 10
SECONDS_FOR_A_WORKER = 120

# On a Dask worker: the processes of each run. They are the same single-threaded ones as in a
# local run, so the results are equal, and unlike Dask's threads they can be stopped.
_workers: dict[str, Workers] = {}
_to_dask_log = logging.StreamHandler()
_to_dask_log.setLevel(logging.INFO)


def _run_on_worker(run: str, proof: Path, job: bytes) -> Any:
    if not proof.exists():
        raise InputError(
            f"A Dask worker cannot see {proof.parent}. The workspace must be on a shared file "
            "system, at the same path on every machine."
        )
    logger.addHandler(_to_dask_log)
    # Dask starts its workers as daemons, which may have no children. Ours end with their parent.
    multiprocessing.current_process().daemon = False
    return _workers.setdefault(run, Workers()).run(partial(_unpack_and_run, job))


def _unpack_and_run(job: bytes) -> Any:
    return cloudpickle.loads(job)()


def _if_same_code(module: str, code: str, job: Job) -> Any:
    importlib.import_module(module)
    if code_of(module).digest != code:
        raise InputError(
            "A Dask worker has other code or library versions than this machine, so its results "
            "could differ. Install the same versions on every machine."
        )
    return job()


def _stop_on_worker(run: str) -> None:
    if workers := _workers.pop(run, None):
        workers.close()


class Cluster:
    """A connection to a Dask scheduler whose workers can see `shared_folder`."""

    def __init__(self, address: str, shared_folder: Path) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                "--cluster needs Dask. Install GitEvolve with its `cluster` extra."
            ) from None

        self._id = uuid.uuid4().hex
        self._proof = shared_folder / f".cluster-{self._id}"
        with ExitStack() as stack:
            try:
                client = Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
                self._client = stack.enter_context(client)
                self._client.wait_for_workers(1, timeout=SECONDS_FOR_A_WORKER)
            except (OSError, ValueError) as error:
                raise InputError(
                    f"No Dask scheduler with a worker answers at {address} ({error}). "
                    "Check the address, or leave out --cluster to run here."
                ) from None
            self._proof.touch()
            stack.callback(self._proof.unlink, missing_ok=True)
            self._stack = stack.pop_all()
        self._futures: set[Any] = set()

    @property
    def threads(self) -> int:
        """The number of jobs that the cluster can run at once."""
        return sum(self._client.nthreads().values())

    def run(self, job: Job, module: str) -> Any:
        """Return the job's value, from a worker that has the same code of `module`."""
        from distributed import KilledWorker

        # As bytes, so that Dask does not look into the arguments, nor its worker import the code.
        checked = cloudpickle.dumps(partial(_if_same_code, module, code_of(module).digest, job))
        future = self._client.submit(
            _run_on_worker, self._id, self._proof, checked, key=f"{module}-{uuid.uuid4().hex}"
        )
        self._futures.add(future)
        try:
            return future.result()
        except KilledWorker:
            raise WorkerDied(
                "Each Dask worker that tried it died. The usual cause is too little memory."
            ) from None
        finally:
            self._futures.discard(future)

    def close(self) -> None:
        """End this run's jobs and processes on every worker, and disconnect."""
        if self._client.status != "running":
            return
        with self._stack, suppress(OSError):
            self._client.cancel(list(self._futures))
            self._client.run(_stop_on_worker, self._id, on_error="ignore")
