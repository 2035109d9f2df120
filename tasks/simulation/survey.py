"""Says, before anything is trained, what can be forecast and what cannot."""

import json
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from models.errors import NotEnoughData
from models.history.history import MIN_OBSERVED_DAYS, STALE_DAYS, History
from models.history.vocabulary import TYPES
from models.simulator.split import validation_start
from storage.errors import InputError
from tasks.runtime.stage import Result, stage
from tasks.simulation.files import load_history

MAX_EVENTS = 1_000_000_000
MAX_PATHS = 100_000_000
NAMES_SHOWN = 8


def _some(history: History, repos: np.ndarray) -> str:
    names = history.repos["repo"].gather(repos).sort()
    more = f" and {len(names) - NAMES_SHOWN:,} more" if len(names) > NAMES_SHOWN else ""
    return ", ".join(names.head(NAMES_SHOWN)) + more


def _notes(history: History) -> list[str]:
    known = history.forecast_types
    notes = [f"Learned from {len(history.time):,} events of {len(history):,} repositories."]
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
    unknown = [name.removesuffix("Event") for name in np.array(TYPES)[~known.any(axis=0)]]
    if unknown:
        notes.append(f"Types not observed, and so left out of all counts: {', '.join(unknown)}.")
    return notes


@stage(name="survey {origin:%Y-%m-%d}")
def survey(out: Path, selected: Result, origin: datetime, days: int, paths: int) -> None:
    """`days` and `paths` are those of all windows together, and of one."""
    history = load_history(selected, origin)
    validation_start(history)
    if not len(history.live):
        raise NotEnoughData(
            f"No repository of the cohort was observed in the {STALE_DAYS} days before "
            f"{origin:%Y-%m-%d}, and for {MIN_OBSERVED_DAYS} days in all. See `gitevolve status`, "
            "then choose another origin or get the history with `gitevolve fetch`."
        )
    events = history.recent_rates[history.live].sum() * days * paths
    if events > MAX_EVENTS or len(history.live) * paths > MAX_PATHS:
        raise InputError(
            f"This would simulate {len(history.live) * paths:,} paths with about {events:,.0f} "
            f"events; the limits are {MAX_PATHS:,} and {MAX_EVENTS:,}. Lower --paths or --days, or "
            "choose fewer repositories with --top or --sample."
        )
    (out / "notes.json").write_text(json.dumps(_notes(history)))


def survey_notes(surveyed: Result) -> list[str]:
    return list(json.loads((surveyed / "notes.json").read_text()))
