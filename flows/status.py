"""`status`: what is stored, and where the gaps are."""

from dataclasses import dataclass
from pathlib import Path

from flows.settings.status import StatusSettings
from storage.cohort import saved_cohorts
from storage.store.store import Store
from storage.store.summary import Summary


@dataclass(frozen=True)
class StoreStatus:
    """The state of a workspace's store."""

    root: Path
    summary: Summary | None  # None if nothing was ever stored
    saved_cohorts: list[str]
    most_rows: int  # of sources and of gaps to show


def status(settings: StatusSettings) -> StoreStatus:
    """Return the store's totals, sources and gaps."""
    store = Store(settings.space)
    summary = store.summary() if store.exists() else None
    return StoreStatus(store.root, summary, saved_cohorts(settings.space), settings.rows)
