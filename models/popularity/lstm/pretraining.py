"""Trains the networks whose weights `lstm` forecasts with."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pytorch_lightning as lightning
import torch
from torch.nn import functional

from models.popularity.forecaster import DECILES
from models.popularity.horizons import BIN_DAYS
from models.popularity.lstm.examples import Examples, draw_examples
from models.popularity.lstm.features import DAYS, TRAITS, Tokens
from models.popularity.lstm.network import TARGET_DAYS, Network
from models.popularity.panel import SIGNALS, Panel
from models.pretrained.weights import Weights
from models.seeding import seeded
from models.training import TrainerOptions, fit

MEMBERS = 4
# A network sees each window about once. Longer training memorises the few busy repositories.
BATCH_WINDOWS = 80
FEWEST_UPDATES = 100
LEARNING_RATE = 8e-3
WEIGHT_DECAY = 0.5
# Each member is validated on another one in this many repositories.
FOLDS = 25
VALIDATION_WINDOWS = 2000
# Noise on every input, and more on the lasting traits by which a repository could be recognised.
NOISE, TRAIT_NOISE = 0.05, 0.15
# How often a signal is hidden, since a table may have only one.
HIDDEN_SHARE = 0.05
# In the order of the network's targets. The next bin matters most, and so does the median.
TARGET_WEIGHTS = (1.0, 0.25, 0.1, 0.05, 0.3, 0.1, 0.2, 0.1)
DECILE_WEIGHTS = (1.0, 1.0, 1.0, 1.0, 4.0, 1.0, 1.0, 1.0, 1.0)

WindowBatch = tuple[Tokens, torch.Tensor]


def pretrain(panels: Sequence[Panel], seed: int, members: int = MEMBERS) -> Weights:
    """Train `members` networks on the panels, and return them in half precision."""
    rng = np.random.default_rng(seed)
    examples = draw_examples(panels, rng)
    updates = max(FEWEST_UPDATES, len(examples.targets) // BATCH_WINDOWS)
    arrays: dict[str, np.ndarray] = {}
    losses = []
    for member in range(members):
        held_out = examples.repo % FOLDS == FOLDS - 1 - member
        network, validated = _train(examples, held_out, updates, rng)
        arrays |= {f"{member}.{name}": w.half().numpy() for name, w in network.state_dict().items()}
        losses.append(dict(zip(("untrained", "trained"), validated, strict=False)))
    card = {"seed": seed, "windows": len(examples.targets), "updates": updates}
    return Weights(arrays, card | {"validation": losses}, examples.seen)


def _train(
    examples: Examples, held_out: np.ndarray, updates: int, rng: np.random.Generator
) -> tuple[Network, list[float]]:
    """Return a network, and its loss on the held-out windows before and after training."""

    def windows(numbers: np.ndarray) -> WindowBatch:
        return Tokens(*(field[numbers] for field in examples.tokens)), examples.targets[numbers]

    training, seed = np.flatnonzero(~held_out), int(rng.integers(2**31))
    validation = rng.permutation(np.flatnonzero(held_out))[:VALIDATION_WINDOWS]
    can_validate = examples.targets[validation].isfinite().any()
    with seeded(seed):
        network = Network()
    report = fit(
        _Training(network, updates),
        lambda rng: windows(rng.choice(training, BATCH_WINDOWS)),
        [windows(validation)] if can_validate else [],
        steps=updates,
        epochs=1,
        patience=1,
        seed=seed,
        options=TrainerOptions(device="cpu"),  # the batches are too small to gain from a GPU
    )
    return network, [round(loss, 4) for loss in report.losses]


class _Training(lightning.LightningModule):
    def __init__(self, network: Network, updates: int) -> None:
        super().__init__()
        self.network, self.updates = network, updates

    def training_step(self, batch: WindowBatch) -> torch.Tensor:
        (series, anchor, calendar), targets = batch
        noisy = series + NOISE * torch.randn_like(series)
        noisy[..., TRAITS] += TRAIT_NOISE * torch.randn_like(series[:, :1, :1, TRAITS])
        shown = torch.rand(len(series), 1, len(SIGNALS), 1) >= HIDDEN_SHARE
        tokens = Tokens(noisy * shown, anchor, calendar)
        return _loss(self.network(tokens), series, targets.where(shown, torch.nan))

    def validation_step(self, batch: WindowBatch) -> None:
        tokens, targets = batch
        self.log("val_loss", _loss(self.network(tokens), tokens.series, targets), batch_size=1)

    def configure_optimizers(self) -> Any:
        optimizer = torch.optim.AdamW(self.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(
            optimizer, LEARNING_RATE, total_steps=self.updates, pct_start=0.1
        )
        return [optimizer], [{"scheduler": schedule, "interval": "step"}]


def _loss(log_rates: torch.Tensor, series: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    """Return the weighted pinball loss of log(1 + count), whose deciles are those of the count."""
    forecast = functional.softplus(log_rates + (torch.tensor(TARGET_DAYS) / BIN_DAYS).log())
    miss = targets.nan_to_num().log1p()[:, :, None] - forecast
    levels, emphasis = (
        torch.tensor(each).float()[:, None, None] for each in (DECILES, DECILE_WEIGHTS)
    )
    pinball = (emphasis * (levels * miss + functional.relu(-miss))).sum(dim=2)
    # The same ratio is a larger error during a spike.
    spike = series[..., DAYS][..., -3:].mean(dim=-1, keepdim=True).clamp(-2, 3)
    weight = (spike / 4).exp() * torch.tensor(TARGET_WEIGHTS) * targets.isfinite()
    return (pinball * weight).sum() / weight.sum().clamp(min=1e-6)
