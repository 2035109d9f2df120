"""Two LSTM layers from all repositories' counts and component ids to all their next counts."""

import pytorch_lightning as lightning
import torch
from torch import nn

LAYERS = 2
LEARNING_RATE = 0.01

Batch = tuple[torch.Tensor, torch.Tensor]


class Network(lightning.LightningModule):
    def __init__(self, component_ids: torch.Tensor, width: int) -> None:
        super().__init__()
        self.component_ids = component_ids
        self.lstm = nn.LSTM(2 * len(component_ids), width, LAYERS, batch_first=True)
        self.head = nn.Linear(width, len(component_ids))

    def forward(self, counts: torch.Tensor) -> torch.Tensor:
        """From [window, bin, repo] to [window, repo]."""
        inputs = torch.cat([counts, self.component_ids.expand_as(counts)], dim=-1)
        return self.head(self.lstm(inputs)[0][:, -1])

    def training_step(self, batch: Batch) -> torch.Tensor:
        return self._loss(*batch)

    def validation_step(self, batch: Batch) -> None:
        self.log("val_loss", self._loss(*batch), batch_size=1)

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.parameters(), LEARNING_RATE, foreach=True)

    def _loss(self, counts: torch.Tensor, following: torch.Tensor) -> torch.Tensor:
        observed = following.isfinite()
        return nn.functional.mse_loss(self(counts)[observed], following[observed])
