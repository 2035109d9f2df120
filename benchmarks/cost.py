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
    resident: dict[float, int]  # bytes in all processes, by Unix time

    @property
    def all_processes(self) -> int:
        return max(self.resident.values(), default=0)


def measure(*command: object, refusal: str | None = None) -> Cost:
    """The command must succeed, or else fail with the words of `refusal` if those are given."""
    used, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    largest, resident = 0, {}
    with tempfile.TemporaryFile("w+") as output:
        process = psutil.Popen(list(map(str, command)), stdout=output, stderr=subprocess.STDOUT)
        while process.poll() is None:
            try:
                sizes = [p.memory_info().rss for p in (process, *process.children(recursive=True))]
            except psutil.NoSuchProcess:
                continue
            largest, resident[time.time()] = max(largest, *sizes), sum(sizes)
            time.sleep(0.1)
        output.seek(0)
        said = output.read()
    if process.returncode and not (refusal and refusal in " ".join(said.split())):
        sys.exit(said or f"{command[0]} ended with status {process.returncode}.")
    if refusal and not process.returncode:
        sys.exit(f"This should have been refused: {' '.join(map(str, command))}")
    now = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = now.ru_utime + now.ru_stime - used.ru_utime - used.ru_stime
    return Cost(time.perf_counter() - began, cpu, largest, resident)
