"""Says, before anything is trained, what can be forecast and what cannot."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl

from models.errors import NotEnoughData
from models.history.history import MIN_OBSERVED_DAYS, RECENT_DAYS, STALE_DAYS, History
from models.history.vocabulary import N_TYPES, TYPES
from models.simulator.split import validation_start
from storage.cohort import Cohort
from storage.errors import InputError
from storage.names import some_names
from storage.store.store import Store
from tasks.runtime.result import Result
from tasks.runtime.stage import stage
from tasks.simulation.files import load_history, save_notes

MAX_EVENTS = 1_000_000_000
MAX_REPO_EVENTS = 20_000_000  # one repository's paths are in memory together
MAX_PATHS = 100_000_000
USUAL_PATH_DAYS = 20_000  # the defaults ask for less, and are spared a first look at the store


def _some(history: History, repos: np.ndarray) -> str:
    return some_names(history.repos["repo"].gather(repos).sort().to_list())


def _type_names(kinds: np.ndarray) -> str:
    return ", ".join(TYPES[kind].removesuffix("Event") for kind in kinds)


def _notes(history: History) -> list[str]:
    known = history.forecast_types
    repos = f"{len(history):,} repositories" if len(history) > 1 else "one repository"
    notes = [f"The history has {len(history.time):,} events of {repos}."]
    if len(stale := np.flatnonzero(history.stale)):
        last = datetime.fromtimestamp(history.observed.last_seen()[stale].max() - 1, UTC)
        notes.append(
            f"Stale, and so not forecast ({len(stale):,}; no data after {last:%Y-%m-%d}): "
            f"{_some(history, stale)}."
        )
    if len(brief := np.flatnonzero(~history.stale & ~known.any(axis=1))):
        notes.append(
            f"Observed for under {MIN_OBSERVED_DAYS} days, and so not forecast: "
            f"{_some(history, brief)}."
        )
    if unknown := _type_names(np.flatnonzero(~known.any(axis=0))):
        notes.append(
            f"Types not observed, and so left out of all counts: {unknown}. "
            "`gitevolve fetch` gets most types."
        )
    lapsed = known & (history.seen_lately(STALE_DAYS)[:, :N_TYPES] == 0)
    if old := _type_names(np.flatnonzero(lapsed.any(axis=0))):
        notes.append(
            f"Types not observed in the last {STALE_DAYS} days, and so forecast from older rates "
            f"({lapsed.any(axis=1).sum():,} of {len(history):,} repositories): {old}."
        )
    return notes


def _check_size(names: pl.Series, rates: np.ndarray, days: int, paths: int, windows: int) -> None:
    """Refuse a request that is too large for repositories with these events a day."""
    each = rates * days * paths
    events = each.sum() * windows
    if events > MAX_EVENTS or len(each) * paths > MAX_PATHS:
        raise InputError(
            f"This would simulate {len(each) * paths:,} paths with about {events:,.0f} "
            f"events; the limits are {MAX_PATHS:,} and {MAX_EVENTS:,}. Lower --paths or --days, or "
            "choose fewer repositories with --top or --sample."
        )
    if each.max(initial=0) > MAX_REPO_EVENTS:
        raise InputError(
            f"The paths of {names[int(each.argmax())]} would hold about {each.max():,.0f} events; "
            f"the limit for one repository is {MAX_REPO_EVENTS:,}. Lower --paths or --days, or "
            "leave it out of the cohort."
        )


def refuse_large_request(
    store: Store,
    cohort: Cohort,
    origin: datetime,
    chosen_before: datetime,
    days: int,
    paths: int,
    seed: int,
    windows: int = 1,
) -> None:
    """Refuse what the last days alone show to be too large, before the whole history is selected.

    It takes every day to have been observed, so it errs low, and `check_history` has the last word.
    """
    if days * paths * windows > USUAL_PATH_DAYS:
        since = origin - timedelta(RECENT_DAYS)
        recent = store.recent_events(cohort, since, origin, chosen_before, seed)
        recent = recent.filter(pl.col("events") > 0)
        _check_size(recent["repo"], recent["events"].to_numpy() / RECENT_DAYS, days, paths, windows)


@stage(name="check the history {origin:%Y-%m-%d}", in_worker=False)
def check_history(
    out: Path, history: Result, origin: datetime, days: int, paths: int, windows: int = 1
) -> None:
    """Refuse a history or a request that cannot be served, and write notes on the history."""
    past = load_history(history, origin)
    validation_start(past)
    if not len(past.live):
        raise NotEnoughData(
            f"No repository of the cohort was observed in the {STALE_DAYS} days before "
            f"{origin:%Y-%m-%d}, and for {MIN_OBSERVED_DAYS} days in all. See `gitevolve status`, "
            "then choose another origin or get the history with `gitevolve fetch`."
        )
    _check_size(past.repos["repo"][past.live], past.recent_rates[past.live], days, paths, windows)
    save_notes(_notes(past), out)
