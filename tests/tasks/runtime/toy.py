"""A small pipeline with the shape of the real ones, whose tasks can be made to fail or wait."""

import os
import time
from pathlib import Path

from storage.errors import InputError
from tasks.runtime.progress import progress, say
from tasks.runtime.stage import stage


@stage(name="load", in_worker=False)
def load(out, source):
    (out / "numbers.txt").write_text(source.read_text().strip())


@stage(name="scale shard {index}")
def scale(out, numbers, index, factor, switches):
    """Obeys files in the folder `switches`, which is text and so no part of the key."""
    folder = Path(switches)
    (folder / f"started-{index}-{os.getpid()}").touch()
    if (folder / f"fail-{index}").exists():
        raise InputError("the switch is on")
    if (folder / f"crash-{index}").exists():
        os._exit(9)
    while (folder / f"hold-{index}").exists():
        time.sleep(0.05)
    number = int((numbers / "numbers.txt").read_text().split()[index])
    (out / "value.txt").write_text(str(number * factor))


@stage(name="total", in_worker=False)
def total(out, shards):
    (out / "total.txt").write_text(str(sum(int((s / "value.txt").read_text()) for s in shards)))


@stage(name="count", in_worker=False, resumable=True)
def count(out, stop_file):
    """Counts its attempts in scratch, and fails while `stop_file` exists."""
    with (out / "scratch" / "attempts").open("a") as attempts:
        attempts.write("x")
    if Path(stop_file).exists():
        (out / "half-written").touch()
        raise InputError("stopped")
    (out / "attempts").write_text((out / "scratch" / "attempts").read_text())


@stage(name="inspect worker")
def inspect_worker(out):
    import polars

    with progress("[bold]Looking", 2) as advance:
        advance()
    say("[red]hello[/red] :smile:")
    (out / "seen.txt").write_text(f"{os.getpid()} {polars.thread_pool_size()}")


class TwoPartError(Exception):
    """Pickle cannot rebuild it, as is so of the errors of many libraries."""

    def __init__(self, what, why):
        super().__init__(f"{what}: {why}")


@stage()
def raise_unpicklable(out):
    raise TwoPartError("the file", "unreadable")
