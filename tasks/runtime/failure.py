"""Tells the failures that a user can put right from faults in the program."""

import errno
import re
from typing import NamedTuple

from models.errors import NotEnoughData
from storage.errors import InputError

# Polars, Arrow, torch and SQLite each report a full disk in words, with no error number.
DISK_FULL = re.compile("No space left on device|Disk quota exceeded|database or disk is full")


class WorkerDied(Exception):
    """A worker process ended in the middle of a job."""


class Failure(NamedTuple):
    """A task run that failed, and the id of the flow run that it was part of."""

    flow_run: str | None
    name: str
    error: Exception


def explain(error: BaseException) -> str | None:
    """Return the message to show in place of a traceback, or None if the error is unexpected."""
    if isinstance(error, InputError | NotEnoughData | WorkerDied):
        return str(error)
    if _is_full_disk(error):
        return (
            "The disk is full. Free some space (`gitevolve clean` removes cached results) and "
            "run the command again; finished work is kept."
        )
    if isinstance(error, ValueError) and "scheme for proxy URL" in str(error):
        return (
            "ALL_PROXY, HTTP_PROXY or HTTPS_PROXY names a kind of proxy that cannot be used. "
            "Give an http, https or socks5 address, or unset the variable."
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
