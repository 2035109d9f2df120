"""How both of the simulator's networks are trained."""

import math
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any

import numpy as np
import pytorch_lightning as lightning
import torch
from pytorch_lightning.utilities.types import OptimizerLRScheduler

from models.simulator.settings import TrainingSettings
from models.training import FitReport, TrainerOptions, fit

Draw = Callable[[np.random.Generator], Any]


class Annealed(lightning.LightningModule):
    """Minimises `loss` with AdamW, at a rate that rises briefly and then falls to nothing."""

    def __init__(self, rate: float, decay: float, again: float = 0.25) -> None:
        """`again` is the length of the last round of training, as a share of the first."""
        super().__init__()
        self.rate, self.decay, self.again = rate, decay, again

    def loss(self, batch: Any) -> torch.Tensor:
        """Return the loss of a batch, in training and in validation."""
        raise NotImplementedError

    def training_step(self, batch: Any) -> torch.Tensor:
        return self.loss(batch)

    def validation_step(self, batch: Any) -> None:
        self.log("val_loss", self.loss(batch), batch_size=1)

    def configure_optimizers(self) -> OptimizerLRScheduler:
        optimiser = torch.optim.AdamW(
            self.parameters(), self.rate, weight_decay=self.decay, fused=True
        )
        steps = self.trainer.estimated_stepping_batches
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: min((step + 1) / (0.03 * steps), 1 - step / steps)
        )
        return {"optimizer": optimiser, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}

    def learn(
        self,
        early: Draw,
        validation: Sequence[Any],
        everything: Draw,
        steps: int,
        settings: TrainingSettings,
        seed: int,
        options: TrainerOptions | None,
    ) -> FitReport:
        """Train on the early data, stop by the later, then train on both for a while more.

        The validation period is the newest, and so the most like what is to be forecast.
        """
        options = options or TrainerOptions(device=settings.device)
        same = {"steps": steps, "patience": settings.patience, "seed": seed}
        report = fit(self, early, validation, epochs=settings.epochs, options=options, **same)
        # The best epoch is too noisy a guide to how much training the data can bear.
        if helpful := sum(loss < report.losses[0] for loss in report.losses):
            self.rate *= self.again**0.5
            epochs = math.ceil(helpful * self.again)
            resumable = options.second_round
            with resumable(epochs) if resumable else nullcontext(options) as second:
                fit(self, everything, [], epochs=epochs, options=second, **same)
        return report
