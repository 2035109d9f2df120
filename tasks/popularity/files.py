"""How popularity stages hand their results to each other."""

import json
from datetime import date
from pathlib import Path

import numpy as np

from models.popularity.panel import Panel
from tasks.runtime.outcome import Outcome, Table
from tasks.runtime.stage import Result


def save_panel(out: Path, panel: Panel, top: list[str], notes: list[str]) -> None:
    np.save(out / "counts.npy", panel.counts)
    axes = {"repos": panel.repos, "signals": panel.signals, "start": str(panel.start), "top": top}
    (out / "panel.json").write_text(json.dumps(axes))
    save_outcome(out, notes, [])


def load_panel(result: Result) -> tuple[Panel, list[str]]:
    """And the repositories to score."""
    axes = json.loads((result / "panel.json").read_bytes())
    counts = np.load(result / "counts.npy", mmap_mode="r")
    panel = Panel(axes["repos"], axes["signals"], date.fromisoformat(axes["start"]), counts)
    return panel, axes["top"]


def save_outcome(out: Path, notes: list[str], tables: list[Table]) -> None:
    titled = [[table.title, table.rows] for table in tables]
    (out / "outcome.json").write_text(json.dumps({"notes": notes, "tables": titled}))


def load_outcome(result: Result) -> Outcome:
    saved = json.loads((result / "outcome.json").read_bytes())
    return Outcome(saved["notes"], [Table(*table) for table in saved["tables"]])
