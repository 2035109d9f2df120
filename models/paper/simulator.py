"""The model of the GitEvolve paper, and its variants, as a simulator."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from models.history.history import History
from models.history.vocabulary import DAY_SECONDS
from models.paper.settings import PaperSettings
from models.paper.variants import VARIANTS, Variant
from models.repos.settings import GraphSettings
from models.simulator.interface import NeuralSimulator
from models.simulator.paths import Paths
from models.simulator.settings import Device
from models.users.settings import GroupSettings

if TYPE_CHECKING:
    from models.paper.network import PaperModel
    from models.paper.windows import TokenWindows
    from models.training import FitReport, TrainerOptions


class Paper(NeuralSimulator, PaperSettings):
    """The multi-task LSTM as published. It decodes one path, which every path number repeats."""

    name: str = "paper"
    variant: Variant = VARIANTS["paper"]
    device: Device = "auto"
    distinct = 1

    @classmethod
    def from_settings(cls, settings: Any) -> Self:
        """Return the simulator that a command's `paper` settings describe."""
        return cls(**dict(settings.paper), device=settings.training.device, seed=settings.seed)

    def input_settings(self) -> tuple[GroupSettings, GraphSettings]:
        """Return the paper's settings for the user groups and the embeddings."""
        return self.group_settings, GraphSettings(size=self.embedding, shared_users=False)

    def learned_types(self) -> dict[str, type]:
        """Add the paper's network to what is saved."""
        from models.paper.network import PaperModel

        return super().learned_types() | {"network": PaperModel}

    def windows(
        self, history: History, trained_before: int, groups: np.ndarray | None = None
    ) -> "TokenWindows":
        """Return a history as the network reads it. `groups` overrides each event's group."""
        from models.paper.windows import TokenWindows, repo_features

        groups = self.learned("groups").of_events(history) if groups is None else groups
        repos = repo_features(history, self.learned("embeddings"), self.variant)
        return TokenWindows(history, self.variant, groups, repos, self.window, trained_before)

    def train(
        self, history: History, options: "TrainerOptions"
    ) -> tuple["PaperModel", "FitReport"]:
        """Train a network on the groups and embeddings that this simulator already has."""
        from models.paper.training import fit_paper, training_end

        windows = self.windows(history, training_end(history, self.network))
        return fit_paper(windows, self.learned("groups").count, self.network, self.seed, options)

    def _fit_networks(self, history: History) -> dict[str, Any]:
        from models.training import TrainerOptions

        return {"network": self.train(history, TrainerOptions(device=self.device))[0]}

    def draw(self, history: History, days: int, paths: int, seed: int) -> Iterator[Paths]:
        """Decode one future for each repository, and yield it as every path."""
        from models.paper.decoding import decode, repeated
        from models.seeding import one_thread

        model, end = self.learned("network"), history.origin + days * DAY_SECONDS
        windows = self.windows(history, model.trained_before)
        with one_thread():
            decoded = list(decode(model.network, windows, end, self.most_events))
        for part in decoded:
            yield from repeated(part, paths)
