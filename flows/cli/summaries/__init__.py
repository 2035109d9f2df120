"""Puts the data that a flow returns into words and tables, for the terminal and the Prefect UI.

The flow in `flows/NAME.py` is summarised by the function `summarise` in the module NAME here.
"""

import importlib
from collections.abc import Callable
from typing import Any

from tasks.runtime.outcome import Outcome


def summary_of(command: Callable[..., Any], result: Any) -> Outcome:
    """Return what to tell the user about the result of a flow, or of a command that is no flow."""
    if isinstance(result, Outcome):
        return result
    name = command.__module__.rpartition(".")[2]
    return importlib.import_module(f"{__name__}.{name}").summarise(result)
