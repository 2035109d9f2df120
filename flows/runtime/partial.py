"""Ends a run in which some files were refused and the others stored."""

from typing import NoReturn

from prefect.logging import get_run_logger

from storage.errors import InputError

MOST_ERRORS_SHOWN = 20


def fail_with(errors: list[str], achieved: list[str]) -> NoReturn:
    """Raise one InputError that lists the errors, and then says what was stored."""
    lines = errors[:MOST_ERRORS_SHOWN]
    if len(errors) > MOST_ERRORS_SHOWN:
        lines.append(f"{len(errors) - MOST_ERRORS_SHOWN:,} more files failed; the log names them.")
        get_run_logger().error("%s", "\n".join(errors[MOST_ERRORS_SHOWN:]))
    if achieved:
        lines.append(" ".join(["The other files are stored.", *achieved]))
    raise InputError("\n".join(lines))
