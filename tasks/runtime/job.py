"""The body of one task with its arguments, ready to run here or to travel to a worker."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from storage.errors import InputError
from tasks.runtime.code import code_in_use

if TYPE_CHECKING:
    from tasks.runtime.stage import Work


@dataclass(frozen=True)
class Job:
    work: "Work"
    arguments: dict[str, Any]
    out: Path | None = None
    # Set for a cluster, whose machines have an installation of their own.
    expected_code: str | None = None

    def __call__(self) -> Any:
        if self.expected_code and self.expected_code != code_in_use(self.work.fn.__module__):
            raise InputError(
                "A Dask worker has other code or library versions than this machine, so its "
                "results could differ. Install the same versions on every machine."
            )
        return self.work.execute(self.out, self.arguments)
