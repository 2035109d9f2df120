"""The stage that trains the paper's network, or one of its variants."""

from pathlib import Path

import polars as pl

from models.paper.settings import NetworkSettings
from models.paper.variants import VARIANTS
from tasks.paper.inputs import Inputs
from tasks.runtime.stage import stage
from tasks.simulation.files import save_object

LOSSES = pl.Schema({"epoch": pl.Int64, "loss": pl.Float64})


@stage(name="train {name}", resumable=True)
def train_paper(
    out: Path, name: str, inputs: Inputs, settings: NetworkSettings, device: str, seed: int
) -> None:
    from models.paper.training import fit_paper, training_end
    from tasks.supervision import supervised

    history, n_groups = inputs.history(), len(inputs.users().activity)
    end = training_end(history, settings)
    windows = inputs.windows(history, VARIANTS[name], settings.window, end)
    with supervised(out, f"Training {name}", settings.epochs, device) as watch:
        model, report = fit_paper(windows, n_groups, settings, seed, watch)
    save_object(model, out / "model.pt")
    losses = pl.DataFrame({"epoch": range(len(report.losses)), "loss": report.losses}, LOSSES)
    losses.write_parquet(out / "losses.parquet")
