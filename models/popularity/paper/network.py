"""Two LSTM layers from all repositories' counts and component ids to all their next counts."""

import copy
import math

import torch
from torch import nn

from models.seeding import seeded

LAYERS = 2
LEARNING_RATE = 0.01
PATIENCE = 100
MOST_EPOCHS = 500
WINDOWS_PER_EPOCH = 64
VALIDATE_EVERY = 5

Examples = tuple[torch.Tensor, torch.Tensor]  # [window, bin, repo], and the next [window, repo]


class Network(nn.Module):
    """The paper's network, for one signal."""

    def __init__(self, component_ids: torch.Tensor, width: int) -> None:
        super().__init__()
        self.component_ids = component_ids
        self.lstm = nn.LSTM(2 * len(component_ids), width, LAYERS, batch_first=True)
        self.head = nn.Linear(width, len(component_ids))

    def forward(self, counts: torch.Tensor) -> torch.Tensor:
        """Map [window, bin, repo] to the next bin, [window, repo]."""
        inputs = torch.cat([counts, self.component_ids.expand_as(counts)], dim=-1)
        return self.head(self.lstm(inputs)[0][:, -1])

    def loss(self, counts: torch.Tensor, following: torch.Tensor) -> torch.Tensor:
        """Return the mean squared error of the observed bins."""
        observed = following.isfinite()
        return nn.functional.mse_loss(self(counts)[observed], following[observed])


def trained_network(
    component_ids: torch.Tensor, width: int, training: Examples, validation: Examples, seed: int
) -> Network:
    """Train until validation stops improving, and return the network at its best.

    An epoch is one small batch, which costs less than Lightning's own work for an epoch does.
    """
    with seeded(seed):
        network = Network(component_ids, width)
    generator = torch.Generator().manual_seed(seed)
    optimizer = torch.optim.Adam(network.parameters(), LEARNING_RATE, fused=True)
    best_loss, best_epoch, best_weights = math.inf, 0, {}
    for epoch in range(0, MOST_EPOCHS + 1, VALIDATE_EVERY):
        with torch.no_grad():
            loss = network.loss(*validation).item()
        if loss < best_loss:
            best_loss, best_epoch, best_weights = loss, epoch, copy.deepcopy(network.state_dict())
        if epoch - best_epoch >= PATIENCE or epoch == MOST_EPOCHS:
            break
        for _ in range(VALIDATE_EVERY):
            drawn = torch.randperm(len(training[0]), generator=generator)[:WINDOWS_PER_EPOCH]
            optimizer.zero_grad()
            network.loss(*(part[drawn] for part in training)).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
            optimizer.step()
    network.load_state_dict(best_weights)
    return network
