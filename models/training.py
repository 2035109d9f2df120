"""Quiet, seeded Lightning training that keeps the weights of the best validation epoch."""

import copy
import logging
import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pytorch_lightning as lightning
import torch

from models.seeding import seeded


@contextmanager
def _quiet() -> Iterator[None]:
    """Hold back Lightning's advice and announcements for the length of a fit."""
    loggers = [logging.getLogger(name) for name in ("pytorch_lightning", "lightning_fabric")]
    with warnings.catch_warnings(), ExitStack() as undo:
        warnings.filterwarnings("ignore", module="pytorch_lightning")
        for logger in loggers:
            undo.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.ERROR)
        yield


@dataclass(frozen=True)
class TrainerOptions:
    """What the caller adds to a fit: progress and checkpoint callbacks, and where to resume."""

    callbacks: Sequence[lightning.Callback] = ()
    resume_from: str | None = None
    device: str = "auto"
    # Gives the options of a second round of so many epochs, which has a checkpoint of its own.
    second_round: Callable[[int], AbstractContextManager["TrainerOptions"]] | None = None


@dataclass(frozen=True)
class FitReport:
    """The validation losses: the untrained model's first, and then that after each epoch."""

    losses: list[float]

    @property
    def best_epoch(self) -> int:
        """The number of epochs after which the loss was lowest."""
        return int(np.nanargmin(self.losses))


class KeepBest(lightning.Callback):
    """Early stopping on `val_loss`. The untrained weights compete too, in case data is thin."""

    def __init__(self, patience: int) -> None:
        self.patience = patience
        self.losses: list[float] = []
        self.weights: dict[str, torch.Tensor] = {}

    def on_validation_end(
        self, trainer: lightning.Trainer, module: lightning.LightningModule
    ) -> None:
        if trainer.sanity_checking and self.losses:
            return
        loss = float(trainer.callback_metrics["val_loss"])
        self.losses.append(loss if math.isfinite(loss) else math.inf)
        epochs_since_best = len(self.losses) - 1 - FitReport(self.losses).best_epoch
        if epochs_since_best == 0:
            self.weights = copy.deepcopy(module.state_dict())
        trainer.should_stop = epochs_since_best >= self.patience

    def on_train_start(self, trainer: lightning.Trainer, module: lightning.LightningModule) -> None:
        # A run may have been interrupted after its last epoch, and then must not train another.
        if self.losses:
            since_best = len(self.losses) - 1 - FitReport(self.losses).best_epoch
            trainer.should_stop = since_best >= self.patience

    def state_dict(self) -> dict[str, Any]:
        return {"losses": self.losses, "weights": self.weights}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.losses, self.weights = state["losses"], state["weights"]


@dataclass
class _Epochs:
    """Batches that depend on the seed and the epoch alone, so that a resumed run is the same."""

    trainer: lightning.Trainer
    draw: Callable[[np.random.Generator], Any]
    steps: int
    seed: int

    def __len__(self) -> int:
        return self.steps

    def __iter__(self) -> Iterator[Any]:
        rng = np.random.default_rng([self.seed, self.trainer.global_step])
        torch.manual_seed(int(rng.integers(2**31)))
        for _ in range(self.steps):
            yield self.draw(rng)


@dataclass
class _Fixed:
    """Lightning would read a plain list as a list of loaders."""

    batches: Sequence[Any]

    def __len__(self) -> int:
        return len(self.batches)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.batches)


def fit(
    module: lightning.LightningModule,
    draw: Callable[[np.random.Generator], Any],
    validation: Sequence[Any],
    *,
    steps: int,
    epochs: int,
    patience: int,
    seed: int,
    options: TrainerOptions | None = None,
    clip: float | None = 1.0,
) -> FitReport:
    """Train on `steps` drawn batches an epoch, and leave the module on the CPU in eval mode.

    The module logs `val_loss`. With no validation batches, the last weights are kept.
    """
    options = options or TrainerOptions()
    best = KeepBest(patience)
    with seeded(seed), _quiet():
        trainer = lightning.Trainer(
            accelerator="cuda" if options.device == "cuda" else "cpu",
            devices=1,
            max_epochs=epochs,
            callbacks=[best, *options.callbacks],
            gradient_clip_val=clip,
            num_sanity_val_steps=-1,
            limit_val_batches=None if validation else 0,
            logger=False,
            enable_checkpointing=False,
            enable_progress_bar=False,
            enable_model_summary=False,
        )
        trainer.fit(
            module.train(),
            _Epochs(trainer, draw, steps, seed),
            _Fixed(validation) if validation else None,
            ckpt_path=options.resume_from,
            weights_only=True,
        )
    if best.weights:
        module.load_state_dict(best.weights)
    module.cpu().eval()
    return FitReport(best.losses)
