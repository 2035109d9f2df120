"""A process that fills a store, for tests that kill it or take its disk away.

python -m tests.storage.store.writer WORKSPACE [die-at STEP | file-limit BYTES]
"""

import os
import resource
import signal
import sys
from pathlib import Path

from storage.errors import InputError
from storage.store.store import Store
from storage.workspace import Workspace
from tests.storage.store.batches import archive, event


def fill(store):
    """Four overlapping sources over two months, one of them replaced, with compactions between."""
    for source, first, replace in (
        ("a", 0, False),
        ("b", 200, False),
        ("a", 100, True),
        ("c", 400, False),
    ):
        numbers = range(first, first + 300)
        rows = [event(f"a/r{n % 7}", n / 20, event_id=n, actor=str(hash((n,)))) for n in numbers]
        store.add(archive(source, rows, 0, 40), replace=replace)
        if source != "a":
            store.compact()


def die_at(step):
    """SIGKILL just before the step-th sync, rename, deletion or statement; each prints a dot."""
    left = step

    def watch(frame, what, function):
        nonlocal left
        if what == "c_call" and (
            function in (os.fsync, os.replace, os.unlink)
            or function.__name__ in ("execute", "executemany")
        ):
            print(end=".")
            left -= 1
            if not left:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.setprofile(watch)


if __name__ == "__main__":
    match sys.argv[2:]:
        case ["die-at", step]:
            die_at(int(step))
        case ["file-limit", size]:
            resource.setrlimit(resource.RLIMIT_FSIZE, (int(size), int(size)))
    try:
        fill(Store(Workspace(Path(sys.argv[1]))))
    except InputError as error:
        sys.exit(str(error))
