"""Forecasts with the pretrained networks, which learn nothing from the user's counts."""

from collections.abc import Sequence

import numpy as np
import polars as pl
import torch

from models.errors import NotEnoughData
from models.popularity.forecaster import TotalsForecaster
from models.popularity.horizons import BIN_DAYS
from models.popularity.lstm.features import CONTEXT_DAYS, both_signals, tokenise
from models.popularity.lstm.network import STEPS, TOTAL_DAYS, Network
from models.popularity.panel import SIGNALS, Panel
from models.pretrained.weights import Weights, WeightsFiles
from models.seeding import seeded

WINDOWS_AT_ONCE = 512


class PretrainedLstm(TotalsForecaster):
    """Averages a few networks. A repository's forecast is the same in any cohort."""

    def __init__(self, steps: int, weights: WeightsFiles | None = None) -> None:
        super().__init__(steps)
        self._weights = (weights or WeightsFiles.find("popularity")).load()
        self._networks = _networks(self._weights)

    def fit(self, past: Panel, repos: list[str]) -> None:
        """Note the repositories to forecast. The weights stay as they are."""
        self._repos = repos
        self._latest: tuple[Panel, list[int], np.ndarray] | None = None

    def predict(self, panel: Panel, origins: np.ndarray) -> np.ndarray:
        """Return the median and the 80% interval of the bins after each origin."""
        rates = self._log_rates(panel, origins)[:, :, : len(STEPS), :, [4, 0, 8]]
        return np.exp(_interpolate(rates, STEPS, range(1, self.steps + 1)))

    def predict_totals(self, panel: Panel, origins: np.ndarray, days: Sequence[int]) -> np.ndarray:
        """Return the deciles of the totals over these numbers of days."""
        rates = self._log_rates(panel, origins)[:, :, np.r_[0, -len(TOTAL_DAYS) : 0]]
        bins = np.array(days)[:, None, None] / BIN_DAYS
        return bins * np.exp(_interpolate(rates, (BIN_DAYS, *TOTAL_DAYS), days))

    def caveats(self, windows: pl.DataFrame) -> list[str]:
        """Say how many of the scored windows the weights were trained on."""
        return self._weights.overlap(windows).notes()

    def _log_rates(self, panel: Panel, origins: np.ndarray) -> np.ndarray:
        """Return [repo, origin, target, signal, decile], which bins and totals both draw on."""
        if not (self._latest and self._latest[0] is panel and self._latest[1] == list(origins)):
            size = max(1, WINDOWS_AT_ONCE // len(origins))
            groups = (self._repos[at : at + size] for at in range(0, len(self._repos), size))
            rates = np.concatenate([self._run(panel.only(repos), origins) for repos in groups])
            self._latest = panel, list(origins), rates
        return self._latest[2]

    @torch.no_grad()
    def _run(self, panel: Panel, origins: np.ndarray) -> np.ndarray:
        first = max(0, origins.min() - CONTEXT_DAYS // BIN_DAYS)
        counts = both_signals(panel)[:, BIN_DAYS * first :]
        rows = np.arange(len(counts)).repeat(len(origins))
        last_days = np.tile(BIN_DAYS * (origins - first) - 1, len(counts))
        tokens = tokenise(counts, panel.bin_start(first), rows, last_days)
        rates = torch.stack([network(tokens)[:, -1] for network in self._networks]).mean(dim=0)
        rates = rates[:, :, [SIGNALS.index(signal) for signal in panel.signals]]
        return rates.permute(0, 3, 2, 1).unflatten(0, (len(counts), len(origins))).numpy()


def _networks(weights: Weights) -> list[Network]:
    """Rebuild the networks from arrays that are named MEMBER.PARAMETER."""
    states: dict[str, dict[str, torch.Tensor]] = {}
    for name, array in weights.arrays.items():
        member, _, parameter = name.partition(".")
        states.setdefault(member, {})[parameter] = torch.from_numpy(array)
    with seeded(0):  # only to leave torch's global generator as it was
        networks = [Network().eval() for _ in states]
    try:
        for network, state in zip(networks, states.values(), strict=True):
            network.load_state_dict(state)
    except RuntimeError as error:
        raise NotEnoughData(
            "These popularity weights were made by another version of GitEvolve. Rebuild them "
            "with `gitevolve pretrain`."
        ) from error
    return networks


def _interpolate(values: np.ndarray, known: Sequence[int], wanted: Sequence[int]) -> np.ndarray:
    """Interpolate along the third axis, linearly in the log of the horizon."""
    shares = [np.interp(np.log(wanted), np.log(known), row) for row in np.eye(len(known))]
    return np.einsum("roksq,kw->rowsq", values, shares)
