"""Puts the data that a flow returns into words and tables, for the terminal and the Prefect UI.

The flow in `flows/NAME.py` is summarised by the function `summarise` in the module NAME here.
"""

import importlib
from typing import Any

from flows.cli.outcome import Outcome


def summary_of(module: str, result: Any) -> Outcome:
    """Return what to tell the user about the result of the command that `module` defines."""
    if isinstance(result, Outcome):
        return result
    name = module.rpartition(".")[2]
    return importlib.import_module(f"{__name__}.{name}").summarise(result)
