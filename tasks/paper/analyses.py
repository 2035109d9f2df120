"""The stages that write the paper's analyses as figures."""

from datetime import datetime
from pathlib import Path

import polars as pl

from models.users.settings import GroupSettings
from tasks.paper.trial import Trial
from tasks.runtime.result import Result
from tasks.runtime.stage import stage
from tasks.simulation.files import load_history


@stage(name="compare numbers of groups")
def compare_groups(
    out: Path, history: Result, origin: datetime, settings: GroupSettings, seed: int
) -> None:
    """Write the inertia and silhouette of each number of user groups, and draw them."""
    from models.paper.elbow import group_fit
    from tasks.paper.figures import elbow

    fit = group_fit(load_history(history, origin), settings, seed)
    fit.write_parquet(out / "groups.parquet")
    elbow(fit).savefig(out / "groups.png")


@stage(name="figures")
def draw_figures(out: Path, trial: Trial, simulations: dict[str, Result], seed: int) -> None:
    """Draw the equivalents of the paper's Figures 2 to 5."""
    from tasks.paper import figures

    truth = trial.truth()
    models = {
        name: pl.read_parquet(scored / "sequences.parquet", glob=False)
        for name, scored in simulations.items()
    }
    repo = figures.example_repo(truth, seed)
    figures.sequence(truth, models, repo).savefig(out / "figure-2-sequence.png")
    figures.delays(truth, models, repo).savefig(out / "figure-3-delays.png")
    figures.trends(truth, models).savefig(out / "figure-4-trends.png")
    figures.popularity(truth, models).savefig(out / "figure-5-popularity.png")
