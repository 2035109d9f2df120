"""The stages that train the simulator's two networks, which can run side by side."""

from datetime import datetime
from pathlib import Path

from models.simulator.settings import TrainingSettings
from tasks.runtime.stage import Result, stage
from tasks.simulation.files import load_history, save_object


@stage(name="train counts", resumable=True)
def train_counts(
    out: Path,
    selected: Result,
    origin: datetime,
    settings: TrainingSettings,
    seed: int,
) -> None:
    from models.simulator.calendar import fit_clock
    from models.simulator.counts.features import WindowFeatures
    from models.simulator.counts.training import fit_counts
    from tasks.supervision import supervised

    history = load_history(selected, origin)
    features = WindowFeatures(history, fit_clock(history))
    with supervised(out, "Training the count head", settings.epochs, settings.device) as watch:
        network, _ = fit_counts(features, settings, seed, watch)
    save_object(network, out / "network.pt")


@stage(name="train events", resumable=True)
def train_events(
    out: Path,
    selected: Result,
    origin: datetime,
    groups: Result,
    embeddings: Result,
    settings: TrainingSettings,
    seed: int,
) -> None:
    from models.simulator.events.training import fit_events
    from tasks.simulation.inputs import load_sequences
    from tasks.supervision import supervised

    history = load_history(selected, origin)
    sequences = load_sequences(history, selected, groups, embeddings)
    with supervised(out, "Training the LSTM", settings.epochs, settings.device) as watch:
        network, _ = fit_events(history, sequences, settings, seed, watch)
    save_object(network, out / "network.pt")
