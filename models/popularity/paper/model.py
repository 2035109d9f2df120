"""One network for each signal, with its width chosen on validation."""

from dataclasses import dataclass

import numpy as np
import polars as pl
import torch

from models.popularity.forecaster import Forecaster
from models.popularity.intervals import error_quantiles, with_interval
from models.popularity.panel import Panel, ahead, carried_forward, windows
from models.popularity.paper.components import components
from models.popularity.paper.network import Examples, Network, trained_network

LOOK_BACK = 8
VALIDATION_SHARE = 0.2
# Table I gives 1/2/3 nodes a layer, which is very few for 100 outputs, so a wide layer competes.
WIDTHS = (1, 2, 3, 32)


@dataclass(frozen=True)
class Scaling:
    """Maps each series to the range 0 to 1. It is NaN for one that was never observed."""

    low: np.ndarray
    span: np.ndarray
    mean: np.ndarray

    @classmethod
    def of(cls, bins: np.ndarray) -> "Scaling":
        """Measure the series of [repo, bin, 1]."""
        seen = np.ma.masked_invalid(bins[..., 0])
        low, high, mean = (part.filled(np.nan) for part in (seen.min(1), seen.max(1), seen.mean(1)))
        return cls(low, (high - low).clip(1), mean)

    def inputs(self, bins: np.ndarray, origins: np.ndarray, look_back: int) -> torch.Tensor:
        """Return [origin, bin, repo]. An unobserved bin repeats the last, or else is the mean."""
        recent = windows(carried_forward(bins), origins, look_back)[..., 0].transpose(1, 2, 0)
        return self.scaled(np.where(np.isnan(recent), self.mean, recent)).nan_to_num()

    def scaled(self, counts: np.ndarray) -> torch.Tensor:
        """Scale counts whose last axis is the repository."""
        return torch.from_numpy((counts - self.low) / self.span).float()


@dataclass(frozen=True)
class Fitted:
    """A trained network, with what it takes to feed it."""

    network: Network
    scaling: Scaling
    look_back: int

    @torch.no_grad()
    def forecast(self, bins: np.ndarray, origins: np.ndarray, steps: int) -> np.ndarray:
        """Forecast [repo, origin, step, 1]. Each step's forecast is the next one's input."""
        recent = self.scaling.inputs(bins, origins, self.look_back)
        for _ in range(steps):
            following = self.network(recent[:, -self.look_back :])
            recent = torch.cat([recent, following[:, None]], dim=1)
        counts = recent[:, self.look_back :].numpy() * self.scaling.span + self.scaling.low
        return counts.clip(0).transpose(2, 0, 1)[..., None]


class PaperLstm(Forecaster):
    """The published model. `users` (repo, actor) tells which repositories share a component."""

    def __init__(
        self,
        steps: int,
        users: pl.DataFrame | None = None,
        seed: int = 0,
        look_back: int = LOOK_BACK,
    ) -> None:
        super().__init__(steps)
        self._users, self._seed, self._look_back = users, seed, look_back
        self._validation_rmse: dict[str, dict[int, float]] = {}

    def fit(self, past: Panel, repos: list[str]) -> None:
        """Train a network for each signal, on all the repositories together."""
        self._repos = repos
        ids = torch.tensor(list(components(repos, self._users).values()), dtype=torch.float32)
        self._component_ids = ids / ids.max().clamp(min=1)
        bins = past.only(repos).estimates
        self._fitted = [
            self._fit_signal(signal, bins[..., [column]])
            for column, signal in enumerate(past.signals)
        ]

    def predict(self, panel: Panel, origins: np.ndarray) -> np.ndarray:
        """Forecast the bins after each origin. A signal that has no network gets NaN."""
        bins = panel.only(self._repos).estimates
        values = np.full((len(bins), len(origins), self.steps, len(panel.signals), 3), np.nan)
        for column, found in enumerate(self._fitted):
            if found:
                fitted, errors = found
                forecast = fitted.forecast(bins[..., [column]], origins, self.steps)
                values[:, :, :, [column]] = with_interval(forecast, errors)
        return values

    def choices(self) -> list[dict[str, object]]:
        """Return each width that was tried, its validation error, and whether it won."""
        return [
            {"signal": signal, "width": width, "validation_rmse": rmse, "chosen": rmse == best}
            for signal, scores in self._validation_rmse.items()
            for best in [min(scores.values())]
            for width, rmse in scores.items()
        ]

    def _fit_signal(self, signal: str, bins: np.ndarray) -> tuple[Fitted, np.ndarray] | None:
        """Return the network, and the quantiles of its errors on validation."""
        observed = np.flatnonzero(np.isfinite(bins).any(axis=(0, 2)))
        held_out = max(1, round(VALIDATION_SHARE * len(observed)))
        training, validation = observed[self._look_back : -held_out], observed[-held_out:]
        if not len(training):
            return None
        scaling = Scaling.of(bins[:, : validation[0]])
        if not np.isfinite(bins[:, validation, 0].T - scaling.low).any():
            return None

        scores = self._validation_rmse.get(signal)
        widths = [min(scores, key=scores.__getitem__)] if scores else WIDTHS
        fits = {width: self._train(bins, scaling, training, validation, width) for width in widths}
        misses = {
            width: fitted.forecast(bins, validation, 1) - ahead(bins, validation, 1)
            for width, fitted in fits.items()
        }
        rmse = {width: float(np.sqrt(np.nanmean(miss**2))) for width, miss in misses.items()}
        self._validation_rmse.setdefault(signal, rmse)
        best = fits[min(rmse, key=rmse.__getitem__)]

        origins = np.arange(validation[0] - self.steps + 1, bins.shape[1])
        untrained_on = np.where(np.arange(bins.shape[1])[:, None] >= validation[0], bins, np.nan)
        actual = ahead(untrained_on, origins, self.steps)
        return best, error_quantiles(best.forecast(bins, origins, self.steps), actual)

    def _train(
        self,
        bins: np.ndarray,
        scaling: Scaling,
        training: np.ndarray,
        validation: np.ndarray,
        width: int,
    ) -> Fitted:
        def examples(origins: np.ndarray) -> Examples:
            following = scaling.scaled(bins[:, origins, 0].T)
            return scaling.inputs(bins, origins, self._look_back), following

        network = trained_network(
            self._component_ids, width, examples(training), examples(validation), self._seed
        )
        return Fitted(network, scaling, self._look_back)
