"""The stage that writes a baseline's paths, for when it is the model asked for."""

from datetime import datetime
from pathlib import Path

from models.evaluation.baselines import baseline_paths, distinct_paths
from tasks.runtime.stage import Result, stage
from tasks.simulation.files import load_history, save_paths


@stage(name="sample {origin:%Y-%m-%d} {name}")
def sample_baseline(
    out: Path, name: str, selected: Result, origin: datetime, days: int, paths: int, seed: int
) -> None:
    parts = baseline_paths(name, load_history(selected, origin), days, paths, seed)
    save_paths((part.repeated(distinct_paths(name, paths), paths) for part in parts), out)
