"""The stages that train simulators. Each saves its parts as `Simulator.save` would."""

from datetime import datetime
from pathlib import Path

import polars as pl

from models.counts.settings import CountHead
from models.paper.simulator import Paper
from models.pretrained.weights import WeightsFiles
from models.saving import save
from models.simulator.interface import Simulator
from models.simulator.settings import TrainingSettings
from tasks.runtime.result import Result
from tasks.runtime.stage import stage
from tasks.simulation.files import load_history
from tasks.simulation.inputs import load_embeddings, load_groups


@stage(name="fit {simulator.name}")
def fit_model(out: Path, simulator: Simulator, history: Result, origin: datetime) -> None:
    """Fit a simulator that has no stages of its own."""
    if simulator.learned_types():
        simulator.model_copy(deep=True).fit(load_history(history, origin)).save(out)


@stage(name="train counts", resumable=True)
def train_counts(
    out: Path,
    history: Result,
    origin: datetime,
    head: CountHead,
    weights: WeightsFiles,
    device: str,
    seed: int,
) -> None:
    """Fit the count head of `count-first` to the cohort."""
    from models.counts.adaptation import EPOCHS, fit_counts
    from tasks.supervision import supervised

    with supervised(out, "Fitting the count head", EPOCHS, device) as options:
        network = fit_counts(load_history(history, origin), head, weights, seed, options)
    save(network, out / "counts")


@stage(name="train events", resumable=True)
def train_events(
    out: Path,
    history: Result,
    origin: datetime,
    groups: Result,
    embeddings: Result,
    settings: TrainingSettings,
    seed: int,
) -> None:
    """Train the LSTM of `count-first`."""
    from models.simulator.events.sequences import Sequences
    from models.simulator.events.training import fit_events
    from tasks.supervision import supervised

    past = load_history(history, origin)
    sequences = Sequences.of(past, load_groups(groups), load_embeddings(embeddings))
    with supervised(out, "Training the LSTM", settings.epochs, settings.device) as options:
        network, _ = fit_events(past, sequences, settings, seed, options)
    save(network, out / "events")


@stage(name="train {simulator.name}", resumable=True)
def train_paper(
    out: Path,
    simulator: Paper,
    history: Result,
    origin: datetime,
    groups: Result,
    embeddings: Result,
) -> None:
    """Train the paper's network or a variant of it, and keep each epoch's validation loss."""
    from tasks.supervision import supervised

    paper = simulator.restored(groups.folder, embeddings.folder)
    with supervised(out, f"Training {paper.name}", paper.epochs, paper.device) as options:
        model, report = paper.train(load_history(history, origin), options)
    save(model, out / "network")
    losses = pl.select(epoch=pl.int_range(len(report.losses)), loss=pl.Series(report.losses))
    losses.cast({"loss": pl.Float64}).write_parquet(out / "losses.parquet")
