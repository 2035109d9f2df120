"""Tells the failures that a user can put right from faults in the program."""

import errno
import re

from models.errors import NotEnoughData
from storage.errors import InputError
from tasks.runtime.pool import WorkerDied

# Polars, Arrow, torch and SQLite each report a full disk in words, with no error number.
DISK_FULL = re.compile("No space left on device|Disk quota exceeded|database or disk is full")


def explain(error: BaseException) -> str | None:
    """The message to show in place of a traceback, or None if the error is unexpected."""
    if isinstance(error, InputError | NotEnoughData | WorkerDied):
        return str(error)
    if _is_full_disk(error):
        return (
            "The disk is full. Free some space (`gitevolve clean` removes cached results) and "
            "run the command again; finished work is kept."
        )
    if isinstance(error, OSError) and error.filename:
        return f"{error.strerror}: {error.filename2 or error.filename}"
    return None


def _is_full_disk(error: BaseException | None) -> bool:
    return error is not None and (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or bool(DISK_FULL.search(str(error)))
        or _is_full_disk(error.__cause__ or error.__context__)
    )
