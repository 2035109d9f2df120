"""Frees the space of cached results."""

import time

from flows.cli.outcome import Outcome
from flows.settings.clean import CleanSettings
from storage.errors import InputError
from tasks.runtime.cache import Cache

SECONDS_A_DAY = 86_400


def clean(settings: CleanSettings) -> Outcome:
    """Remove the cached results that no command has used lately."""
    workspace = settings.space
    if not workspace.root.is_dir():
        raise InputError(f"There is no workspace at {workspace.root}. Name one with --workspace.")
    cache = Cache(workspace.cache)
    if not cache.root.is_dir():
        return Outcome([f"{workspace.root} has no cached results."])
    results, freed = cache.clean(time.time() - settings.older_than * SECONDS_A_DAY)
    return Outcome([f"Removed {results:,} cached results and freed {freed / 1e6:,.1f} MB."])
