"""The stages that write the paper's analyses as figures."""

from pathlib import Path

import polars as pl

from models.users.settings import GroupSettings
from tasks.paper.inputs import Inputs, Trial
from tasks.runtime.stage import Result, stage
from tasks.simulation.files import load_profiles


@stage(name="compare numbers of groups")
def compare_groups(out: Path, inputs: Inputs, settings: GroupSettings, seed: int) -> None:
    from models.paper.elbow import group_fit
    from tasks.paper.figures import elbow

    fit = group_fit(inputs.history(), load_profiles(inputs.selected), settings, seed)
    fit.write_parquet(out / "groups.parquet")
    elbow(fit).savefig(out / "groups.png")


@stage(name="figures")
def draw_figures(out: Path, trial: Trial, simulations: dict[str, Result], seed: int) -> None:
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
