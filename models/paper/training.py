"""Trains the paper's network as the paper does: one window for each target, with plain Adam."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pytorch_lightning as lightning
import torch
from torch import Tensor

from models.errors import NotEnoughData
from models.history.history import History
from models.history.observed import ANY
from models.history.tokens import Triples
from models.history.vocabulary import DAY_SECONDS, HOUR_SECONDS, START
from models.paper.network import PaperModel, PaperNetwork, equation_1
from models.paper.settings import NetworkSettings
from models.paper.windows import TokenWindows, log_normalised
from models.simulator.events.encoder import Steps
from models.simulator.split import validation_start
from models.training import FitReport, TrainerOptions, fit, seeded


class PaperBatch(NamedTuple):
    """Windows of tokens, and the type, group and delay that follow each."""

    steps: Steps
    targets: list[Tensor]


class PaperModule(lightning.LightningModule):
    """Minimises the paper's Equation 1 with Adam."""

    def __init__(self, network: PaperNetwork) -> None:
        super().__init__()
        self.network = network

    def training_step(self, batch: PaperBatch) -> Tensor:
        return equation_1(self.network(batch.steps), batch.targets)

    def validation_step(self, batch: PaperBatch) -> None:
        self.log("val_loss", self.training_step(batch), batch_size=len(batch.steps.type))

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.parameters(), fused=True)


class Batches(Sequence[PaperBatch]):
    """The batches of some target tokens. A batch's windows are gathered when it is asked for."""

    def __init__(self, windows: TokenWindows, targets: np.ndarray, size: int) -> None:
        self.windows, self.targets, self.size = windows, targets, size
        self._epoch: np.random.Generator | None = None
        self._left: Iterator[PaperBatch] = iter(())

    def __len__(self) -> int:
        return -(-len(self.targets) // self.size)

    def __getitem__(self, number: Any) -> Any:
        first = range(0, len(self.targets), self.size)[number]
        at = self.targets[first : first + self.size]
        kind, group, delay = Triples.of(self.windows.tokens, at)
        targets = [
            torch.from_numpy(part) for part in (kind, group, log_normalised(delay / HOUR_SECONDS))
        ]
        return PaperBatch(self.windows.steps(at - 1), targets)

    def draw(self, rng: np.random.Generator) -> PaperBatch:
        """Return the next batch of a shuffled pass. A new generator starts a new pass."""
        if rng is not self._epoch:
            shuffled = Batches(self.windows, rng.permutation(self.targets), self.size)
            self._epoch, self._left = rng, iter(shuffled)
        return next(self._left)


def training_end(history: History, settings: NetworkSettings) -> int:
    """Return the time at which training data ends and validation data begins."""
    return max(history.origin - settings.validation_days * DAY_SECONDS, validation_start(history))


def learnable(windows: TokenWindows) -> np.ndarray:
    """Return the numbers of the tokens whose delay was observed, and is no gap in the data."""
    tokens, observed = windows.tokens, windows.history.observed
    known = tokens.type != START
    spans = np.flatnonzero(
        known & (np.diff(observed.segment(tokens.repo, tokens.time), prepend=0) != 0)
    )
    seen = observed.between(tokens.repo[spans], tokens.time[spans - 1], tokens.time[spans])
    known[spans] = seen[:, ANY] >= 0.9 * tokens.delay(spans)
    return np.flatnonzero(known)


def fit_paper(
    windows: TokenWindows,
    n_groups: int,
    settings: NetworkSettings,
    seed: int,
    options: TrainerOptions | None = None,
) -> tuple[PaperModel, FitReport]:
    """Train a network, and return it with the weights of its best validation epoch."""
    targets = learnable(windows)
    is_early = windows.tokens.time[targets] < windows.trained_before
    early, late = (Batches(windows, targets[on], settings.batch) for on in (is_early, ~is_early))
    if not early:
        raise NotEnoughData(
            "The cohort has no event before the validation period. Choose a later origin."
        )
    with seeded(seed):
        network = PaperNetwork(windows.inputs(n_groups), windows.variant, settings)
    report = fit(
        PaperModule(network),
        early.draw,
        late,
        steps=min(len(early), settings.steps or len(early)),
        epochs=settings.epochs,
        patience=settings.epochs,
        seed=seed,
        options=options,
        clip=None,
    )
    return PaperModel(network, windows.trained_before), report
