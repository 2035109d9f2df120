"""Turns pydantic's report on invalid settings into one line for each problem."""

from collections.abc import Callable

from pydantic import ValidationError

from storage.errors import InputError


def problems(error: ValidationError, name: Callable[[tuple[int | str, ...]], str]) -> InputError:
    """Return an error with a line for each problem. `name` says what the user calls a field.

    Values are left out, since one may hold a secret.
    """
    lines = []
    for problem in error.errors():
        message = problem["msg"].removeprefix("Value error, ")
        if problem["type"].startswith("date_"):
            message = "this is not a date. Write year, month and day, as in 2024-11-30."
        field = name(problem["loc"])
        lines.append(f"{field}: {message}" if field else message)
    return InputError("\n".join(dict.fromkeys(lines)))
