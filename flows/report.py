"""What a flow tells its report about the data."""

from collections.abc import Iterable
from pathlib import Path

from storage.workspace import Workspace
from tasks.report.page import Remarks


def remarks(workspace: Workspace, notes: Iterable[str], from_store: bool = True) -> Remarks:
    """Return the notes, and whether the data is the demo's."""
    return Remarks(list(notes), synthetic=from_store and _label(workspace).exists())


def label_synthetic(workspace: Workspace) -> None:
    """Mark the workspace, so that every report from its store says that the data is synthetic."""
    _label(workspace).write_text("`gitevolve demo` generated the events in this workspace.\n")


def _label(workspace: Workspace) -> Path:
    return workspace.root / "SYNTHETIC.txt"
