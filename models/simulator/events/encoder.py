"""The LSTM that reads a repository's tokens, and the two ways to turn a token into its input."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from models.history.vocabulary import N_TOKENS, PADDING

SMALL = 12  # the size of each learned input

State = tuple[Tensor, Tensor]


class Steps(NamedTuple):
    """Sequences of tokens, [sequences, steps, ...], and what is fixed for each sequence."""

    type: Tensor
    group: Tensor
    numbers: Tensor
    embedding: Tensor  # [sequences, embedding]


def _side_by_side(steps: Steps, kind: Tensor, group: Tensor, repo: Tensor) -> Tensor:
    repo = repo[:, None].expand(-1, steps.type.shape[1], -1)
    return torch.cat([kind, group, repo, steps.numbers], dim=-1)


class LearnedInputs(nn.Module):
    """A few learned numbers each for the type, the group with its activity, and the repository."""

    activity: Tensor

    def __init__(self, activity: Tensor, embedding: int, numbers: int) -> None:
        """`activity` [groups, features] holds the groups' activity features."""
        super().__init__()
        self.size = 3 * SMALL + numbers
        self.register_buffer("activity", activity)
        self.token = nn.Embedding(N_TOKENS, SMALL)
        self.group = nn.Embedding(len(activity), SMALL)
        nn.init.normal_(self.group.weight, std=0.3)
        self.group_activity = nn.Linear(activity.shape[1], SMALL)
        self.repo = nn.Sequential(nn.Dropout(0.2), nn.Linear(embedding, SMALL))

    def forward(self, steps: Steps) -> Tensor:
        groups = self.group.weight + self.group_activity(self.activity / 10)
        group = nn.functional.embedding(steps.group, groups)
        return _side_by_side(steps, self.token(steps.type), group, self.repo(steps.embedding))


class OneHotInputs(nn.Module):
    """The paper's inputs: one-hot type and group, the rest as it is, and zeros for padding."""

    def __init__(self, types: int, groups: int, embedding: int, numbers: int) -> None:
        super().__init__()
        self.arguments = {
            "types": types,
            "groups": groups,
            "embedding": embedding,
            "numbers": numbers,
        }
        self.types, self.groups = types, groups
        self.size = types + groups + embedding + numbers

    def forward(self, steps: Steps) -> Tensor:
        kind, group = (
            number[..., None] == torch.arange(size, device=number.device)
            for number, size in ((steps.type, self.types), (steps.group, self.groups))
        )
        inputs = _side_by_side(steps, kind, group, steps.embedding)
        return inputs.mul_((steps.type != PADDING)[..., None])


class TokenEncoder(nn.Module):
    """An LSTM over tokens."""

    def __init__(self, inputs: LearnedInputs | OneHotInputs, width: int) -> None:
        super().__init__()
        self.inputs = inputs
        self.lstm = nn.LSTM(inputs.size, width, batch_first=True)

    def encode(self, steps: Steps) -> tuple[Tensor, State]:
        """Return the output at each step, and the state after the last."""
        encoded, (hidden, cell) = self.lstm(self.inputs(steps))
        return encoded, (hidden[0], cell[0])

    def advance(self, step: Steps, state: State) -> State:
        """Return the state after one more token.

        It calls the cell, because the sequence kernel would rearrange its weights at each call.
        """
        return torch.lstm_cell(self.inputs(step)[:, 0], state, *self.lstm.parameters())
