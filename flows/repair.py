"""`repair`: makes a store with a lost catalog or damaged files usable again."""

from flows.settings.base import WorkspaceSettings
from storage.store.repair import Repair
from storage.store.store import Store


def repair(settings: WorkspaceSettings) -> Repair:
    """Recover the rows of unlisted files, and turn the rows of damaged files into gaps."""
    return Store(settings.space).repair()
