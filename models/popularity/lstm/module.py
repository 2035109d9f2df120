"""The loss and the optimiser of the shared LSTM."""

from typing import Any

import pytorch_lightning as lightning
import torch
from torch.nn import functional

from models.popularity.forecaster import HIGH, LOW
from models.popularity.lstm.features import Tokens
from models.popularity.lstm.network import Network

LEARNING_RATE = 4e-3
WEIGHT_DECAY = 0.05
# Errors up to this share of the median are squared and larger ones are not, so the forecast lies
# between the median and the mean, which spikes would drag upward.
SQUARED_UP_TO = 0.3

Batch = tuple[Tokens, torch.Tensor]


class Module(lightning.LightningModule):
    def __init__(self, network: Network, updates: int) -> None:
        super().__init__()
        self.network, self.updates = network, updates

    def training_step(self, batch: Batch) -> torch.Tensor:
        return self._loss(*batch)

    def validation_step(self, batch: Batch) -> None:
        self.log("val_loss", self._loss(*batch), batch_size=1)

    def configure_optimizers(self) -> Any:
        optimizer = torch.optim.AdamW(self.parameters(), weight_decay=WEIGHT_DECAY, foreach=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(
            optimizer, LEARNING_RATE, total_steps=self.updates, pct_start=0.1
        )
        return [optimizer], [{"scheduler": schedule, "interval": "step"}]

    def _loss(self, tokens: Tokens, counts: torch.Tensor) -> torch.Tensor:
        forecast, low, high, median = self.network(tokens).unbind(-1)
        actual = counts.nan_to_num().log1p()
        quantiles = (
            _pinball(actual - low, LOW) + _pinball(actual - high, HIGH) + (actual - median).abs()
        )
        point = functional.smooth_l1_loss(
            (forecast - median).exp(),
            (actual - median.detach()).exp(),
            beta=SQUARED_UP_TO,
            reduction="none",
        )
        # The same ratio is a larger error during a spike, and the next bin matters most.
        spike = tokens.candidates[..., -3:].mean(dim=-1).clamp(-2, 3)[:, :, None]
        nearness = torch.arange(1, counts.shape[2] + 1)[:, None] ** -2.0
        weight = (spike / 2).exp() * nearness * counts.isfinite()
        return ((quantiles + point) * weight).sum() / weight.sum().clamp(min=1e-6)


def _pinball(miss: torch.Tensor, quantile: float) -> torch.Tensor:
    return quantile * miss + functional.relu(-miss)
