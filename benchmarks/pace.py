"""Trains count-first's LSTM as the product does, and measures how fast any model trains."""

import time
from dataclasses import dataclass

from pytorch_lightning.callbacks import LambdaCallback
from split import Split

from models.repos.embeddings import RepoEmbeddings, fit_embeddings
from models.repos.settings import GraphSettings
from models.simulator.events.network import EventNetwork
from models.simulator.events.sequences import Sequences
from models.simulator.events.training import fit_events
from models.simulator.settings import TrainingSettings
from models.training import TrainerOptions
from models.users.groups import UserGroups, fit_groups
from models.users.settings import GroupSettings

SETTINGS = TrainingSettings(device="cpu")


@dataclass
class Pace:
    """Targets a second in training steps. Making their batches counts; validation does not."""

    targets: int = 0
    seconds: float = 0
    _since: float = 0

    def start(self) -> None:
        self._since = time.perf_counter()

    def step(self, targets: int) -> None:
        self.targets += targets
        self.seconds += time.perf_counter() - self._since
        self.start()

    @property
    def rate(self) -> float:
        return self.targets / self.seconds


@dataclass(frozen=True)
class Trained:
    users: UserGroups
    repos: RepoEmbeddings
    sequences: Sequences
    network: EventNetwork
    pace: Pace
    seconds: float  # of the LSTM's whole fit


def train_lstm(split: Split, seed: int) -> Trained:
    past, pace = split.past, Pace()
    users = fit_groups(past, GroupSettings(), seed)
    repos = fit_embeddings(past, GraphSettings(), seed)
    groups = users.of_events(past)
    sequences = Sequences(past, groups, users.activity, repos.of(past))
    watch = LambdaCallback(
        on_train_epoch_start=lambda *_: pace.start(),
        on_train_batch_end=lambda _trainer, _module, _loss, batch, _at: pace.step(len(batch.type)),
    )
    began = time.perf_counter()
    network, _ = fit_events(past, sequences, SETTINGS, seed, TrainerOptions([watch], device="cpu"))
    return Trained(users, repos, sequences, network, pace, time.perf_counter() - began)
