"""The paper's network: two LSTMs, then a branch each for the type, the group and the delay."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy, one_hot, softplus

from models.history.tokens import Triples
from models.history.vocabulary import HOUR_SECONDS, MARKER, MONTH_SECONDS, NO_GROUP, START
from models.paper.settings import NetworkSettings
from models.paper.variants import Variant
from models.simulator.events.encoder import OneHotInputs, Steps, TokenEncoder

BRANCH = (128, 64)
DROPOUT = 0.5
LONGEST = 60.0  # a log-normalised delay of over a century


def _branch(inputs: int, outputs: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for before, after in zip((inputs, *BRANCH), BRANCH, strict=False):
        layers += [nn.Linear(before, after), nn.ReLU(), nn.Dropout(DROPOUT)]
    return nn.Sequential(*layers, nn.Linear(BRANCH[-1], outputs))


def multinomial_cross_entropy(logits: Tensor, target: Tensor) -> Tensor:
    """Return the paper's loss for a label: the binary cross-entropy summed over the classes."""
    chances = logits.softmax(dim=1)
    wanted = one_hot(target, logits.shape[1]).to(chances.dtype)
    return binary_cross_entropy(chances, wanted, reduction="sum") / len(target)


def log_cosh(predicted: Tensor, target: Tensor) -> Tensor:
    """Return the paper's loss for the delay: the mean log of the hyperbolic cosine of its error."""
    error = (predicted[:, 0] - target).abs()
    return (error + softplus(-2 * error) - math.log(2)).mean()


def equation_1(outputs: list[Tensor], targets: list[Tensor]) -> Tensor:
    """Return the sum of the three losses. A single-task network has only the first."""
    losses = multinomial_cross_entropy, multinomial_cross_entropy, log_cosh
    terms = zip(losses, outputs, targets, strict=False)
    return torch.stack([loss(output, target) for loss, output, target in terms]).sum()


def _likeliest(logits: Tensor, never: list[int]) -> np.ndarray:
    logits[:, never] = -torch.inf
    return logits.argmax(dim=1).numpy()


class PaperNetwork(nn.Module):
    """Reads a window of tokens, and predicts the next one."""

    def __init__(self, inputs: OneHotInputs, variant: Variant, settings: NetworkSettings) -> None:
        super().__init__()
        self.arguments = {"inputs": inputs, "variant": variant, "settings": settings}
        self.variant, self.halved = variant, settings.bfloat16
        self.encoder = TokenEncoder(inputs, settings.first_lstm)
        self.second = nn.LSTM(settings.first_lstm, settings.second_lstm, batch_first=True)
        sizes = [inputs.types] if variant.single_task else [inputs.types, inputs.groups, 1]
        self.branches = nn.ModuleList(_branch(settings.second_lstm, size) for size in sizes)

    def forward(self, steps: Steps) -> list[Tensor]:
        """Return the type's logits, the group's logits, and the log-normalised delay."""
        halved = self.halved and self.training
        with torch.autocast(steps.type.device.type, torch.bfloat16, halved):
            encoded = self.second(self.encoder.encode(steps)[0])[0][:, -1]
        return [branch(encoded.float() if halved else encoded) for branch in self.branches]

    @torch.inference_mode()
    def predict(self, steps: Steps) -> Triples:
        """Return the likeliest next token. A single-task network leaves group and delay at zero."""
        types, *others = self(steps)
        kind = _likeliest(types, [START])
        if not others:
            return Triples(kind, np.zeros_like(kind), np.zeros_like(kind))
        group = _likeliest(others[0], [] if self.variant.marker else [NO_GROUP])
        hours = 10 ** (others[1][:, 0].double().clamp(0, LONGEST).numpy() / 10) - 1
        delay = (hours * HOUR_SECONDS).round().astype(np.int64)
        if self.variant.marker:
            delay[(kind == MARKER) | (group == NO_GROUP) | (delay > MONTH_SECONDS)] = MONTH_SECONDS
        return Triples(kind, group, delay)


@dataclass(frozen=True)
class PaperModel:
    """A trained network, and the end of the period over which its activity features are taken."""

    network: PaperNetwork
    trained_before: int
