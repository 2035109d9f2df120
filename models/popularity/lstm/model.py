"""Trains two small networks on every series of a panel, and averages them."""

import numpy as np
import torch

from models.popularity.forecaster import Forecaster
from models.popularity.lstm.features import Features, token_ends
from models.popularity.lstm.module import Module
from models.popularity.lstm.network import Network
from models.popularity.lstm.windows import Windows
from models.popularity.panel import BIN_DAYS, Panel
from models.training import TrainerOptions, fit, seeded

MEMBERS = 2
EPOCHS = 5
PATIENCE = 3
# Each member stops on a stretch of its own, so every day is trained on by the other.
HELD_OUT_SHARE = 0.04
# Longer training memorises the few busy repositories.
FEWEST_UPDATES, MOST_UPDATES = 60, 750
OBSERVED_DAYS_PER_UPDATE = 200
WINDOWS_AT_ONCE = 2048


class SharedLstm(Forecaster):
    """Without `cross`, a repository's forecast reads no other repository's counts."""

    def __init__(self, steps: int, seed: int = 0, cross: bool = True) -> None:
        super().__init__(steps)
        self._seed, self._cross = seed, cross

    def fit(self, past: Panel, repos: list[str]) -> None:
        self._repos = repos
        self._trained_signals = np.isfinite(past.counts).any(axis=(0, 1))
        features = Features(past.counts)
        self._peers = features.peers
        self._networks = [self._train(past, features, member) for member in range(MEMBERS)]

    @torch.no_grad()
    def predict(self, panel: Panel, origins: np.ndarray) -> np.ndarray:
        features = Features(np.where(self._trained_signals, panel.counts, np.nan), self._peers)
        rows = torch.from_numpy(panel.rows(self._repos).repeat(len(origins)))
        ends = token_ends(torch.from_numpy(np.tile(origins * BIN_DAYS - 1, len(self._repos))))
        parts = []
        for at in zip(rows.split(WINDOWS_AT_ONCE), ends.split(WINDOWS_AT_ONCE), strict=True):
            tokens = features.tokens(*at)
            outputs = [network(tokens)[:, -1, ..., :3] for network in self._networks]
            parts.append(torch.stack(outputs).mean(dim=0))
        return torch.cat(parts).expm1().unflatten(0, (len(self._repos), len(origins))).numpy()

    def _train(self, past: Panel, features: Features, member: int) -> Network:
        rng = np.random.default_rng([self._seed, member])
        seed = int(rng.integers(2**31))
        length = BIN_DAYS * max(2, round(HELD_OUT_SHARE * past.n_bins))
        stop = past.counts.shape[1] - member * length
        windows = Windows(past, features, self.steps, held_out=range(stop - length, stop))

        observed_days = np.isfinite(past.counts).any(axis=2).sum()
        updates = np.clip(observed_days // OBSERVED_DAYS_PER_UPDATE, FEWEST_UPDATES, MOST_UPDATES)
        per_epoch = int(updates) // EPOCHS
        with seeded(seed):
            network = Network(windows.training(rng)[0], self.steps, self._cross)
        fit(
            Module(network, per_epoch * EPOCHS),
            windows.training,
            windows.validation(rng),
            steps=per_epoch,
            epochs=EPOCHS,
            patience=PATIENCE,
            seed=seed,
            options=TrainerOptions(device="cpu"),  # the batches are too small to gain from a GPU
        )
        return network
