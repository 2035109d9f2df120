"""Jobs on an existing Dask cluster.

Only a task's body travels. Its state and its cache record stay with the flow, so the cluster
needs no route to the Prefect server (which listens on loopback), a cached shard is never sent,
and a shard that Dask moves off a lost worker is still one task run.
"""

import importlib
import pickle
import uuid
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

from storage.errors import InputError
from tasks.runtime.code import code_in_use
from tasks.runtime.pool import Job, Pool, WorkerDied

SECONDS_TO_CONNECT = 10
SECONDS_FOR_A_WORKER = 120

# On a Dask worker: the processes of each run. They are the same single-threaded ones as in a
# local run, so the results are equal, and unlike Dask's threads they can be stopped.
_pools: dict[str, Pool] = {}


def _run_on_worker(run: str, proof: Path, job: bytes) -> Any:
    if not proof.exists():
        raise InputError(
            f"A Dask worker cannot see {proof.parent}. The workspace must be on a shared file "
            "system, at the same path on every machine."
        )
    return _pools.setdefault(run, Pool()).run(partial(_unpack_and_run, job))


def _unpack_and_run(job: bytes) -> Any:
    return pickle.loads(job)()


def _if_same_code(module: str, code: str, job: Job) -> Any:
    importlib.import_module(module)
    if code_in_use(module) != code:
        raise InputError(
            "A Dask worker has other code or library versions than this machine, so its results "
            "could differ. Install the same versions on every machine."
        )
    return job()


def _stop_on_worker(run: str) -> None:
    if pool := _pools.pop(run, None):
        pool.close()


class Cluster:
    def __init__(self, address: str, shared_folder: Path) -> None:
        try:
            from prefect_dask import DaskTaskRunner
        except ImportError:
            raise InputError(
                "--cluster needs prefect-dask. Install GitEvolve with its `cluster` extra."
            ) from None

        self._id = uuid.uuid4().hex
        self._proof = shared_folder / f".cluster-{self._id}"
        with ExitStack() as stack:
            runner = DaskTaskRunner(address=address, client_kwargs={"timeout": SECONDS_TO_CONNECT})
            try:
                self._client = stack.enter_context(runner).client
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
        return sum(self._client.nthreads().values())

    def run(self, job: Job, module: str) -> Any:
        from distributed import KilledWorker

        # As bytes, so that Dask does not look into the arguments, nor its worker import the code.
        checked = pickle.dumps(partial(_if_same_code, module, code_in_use(module), job))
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
        with self._stack, suppress(OSError):
            self._client.cancel(list(self._futures))
            self._client.run(_stop_on_worker, self._id, on_error="ignore")
