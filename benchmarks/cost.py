"""The time and memory of a command and all its child processes."""

import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

GITEVOLVE = Path(sys.executable).with_name("gitevolve")


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    largest_process: int  # peak resident bytes
    all_processes: int


def measure(*command: object) -> Cost:
    used, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    largest = together = 0
    with tempfile.TemporaryFile("w+") as output:
        process = psutil.Popen(list(map(str, command)), stdout=output, stderr=subprocess.STDOUT)
        while process.poll() is None:
            try:
                sizes = [p.memory_info().rss for p in (process, *process.children(recursive=True))]
            except psutil.NoSuchProcess:
                continue
            largest, together = max(largest, *sizes), max(together, sum(sizes))
            time.sleep(0.1)
        if process.returncode:
            output.seek(0)
            sys.exit(output.read())
    now = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = now.ru_utime + now.ru_stime - used.ru_utime - used.ru_stime
    return Cost(time.perf_counter() - began, cpu, largest, together)
