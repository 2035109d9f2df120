"""Fits the count head on windows of every length, drawn from the past."""

import numpy as np
import torch

from models.history.history import History
from models.history.observed import ANY
from models.history.vocabulary import DAY_SECONDS, MAX_HORIZON_DAYS, N_TYPES
from models.simulator.counts.features import WindowFeatures
from models.simulator.counts.network import CountInputs, CountNetwork
from models.simulator.learning import Annealed, Draw
from models.simulator.settings import TrainingSettings
from models.simulator.split import validation_start
from models.training import FitReport, TrainerOptions, seeded

BATCH = 256
TRAINING_WINDOWS = 150_000
VALIDATION_WINDOWS = 20_000
HALF_LIFE_DAYS = 1500
STEPS = 50
AMPLE_DAYS = 350_000  # observed, summed over the repositories

CountExamples = tuple[CountInputs, torch.Tensor]


class CountModule(Annealed):
    def __init__(self, network: CountNetwork) -> None:
        super().__init__(rate=4e-3, decay=0.1, again=1.25)
        self.network = network

    def loss(self, batch: CountExamples) -> torch.Tensor:
        windows, counts = batch
        forecast = self.network(windows)
        total = forecast.total_log_prob(counts.sum(dim=1))
        if not self.training:  # the split's loss is too noisy to stop by
            return -total.mean()
        return -(total + forecast.split_log_prob(counts)).mean()


def _draw_windows(
    features: WindowFeatures, first: int, end: int, most: int, rng: np.random.Generator
) -> CountExamples | None:
    """Observed windows inside [first, end), favouring busy repositories and recent years."""
    history = features.history
    opens = np.maximum(history.birth // DAY_SECONDS + 1, first // DAY_SECONDS)
    choices = (np.minimum(end, history.observed.last_seen()) // DAY_SECONDS - opens).clip(0)
    if not choices.any():
        return None
    size = min(most, 4 * int(choices.sum()))
    pick = np.sort(rng.integers(choices.sum(), size=4 * size))
    repo = np.searchsorted(choices.cumsum(), pick, "right")
    start = (opens[repo] + pick - (choices.cumsum() - choices)[repo]) * DAY_SECONDS
    days = np.ceil(MAX_HORIZON_DAYS * rng.beta(0.8, 2.4, len(repo))).astype(np.int64)
    days = days.clip(1, (end - start) // DAY_SECONDS)

    recent = features.daily.between(repo, start - 56 * DAY_SECONDS, start)[:, :N_TYPES].sum(axis=1)
    weight = (recent + 2) ** 0.6 * 0.5 ** ((end - start) / DAY_SECONDS / HALF_LIFE_DAYS)
    weight *= history.observed.between(repo, start, start + days * DAY_SECONDS)[:, ANY] > 0
    weight *= history.known_types(repo, start).any(axis=1)
    if not weight.any():
        return None
    rows = np.sort(rng.choice(len(repo), size, p=weight / weight.sum()))
    return features.with_outcomes(repo[rows], start[rows], days[rows])


def _batches(pool: CountExamples) -> Draw:
    windows, counts = pool

    def draw(rng: np.random.Generator) -> CountExamples:
        rows = torch.from_numpy(rng.integers(len(counts), size=BATCH))
        return windows.take(rows), counts[rows]

    return draw


def _trust(history: History) -> float:
    """A small cohort's few windows overlap, so validation does not see them being memorised."""
    repos, now = np.arange(len(history)), np.full(len(history), history.origin)
    days = history.observed.between(repos, history.birth, now)[:, ANY].sum() / DAY_SECONDS
    return min(1.0, float(days / AMPLE_DAYS) ** 0.5)


def fit_counts(
    features: WindowFeatures,
    settings: TrainingSettings,
    seed: int,
    options: TrainerOptions | None = None,
) -> tuple[CountNetwork, FitReport]:
    origin, rng = features.history.origin, np.random.default_rng(seed)
    split = validation_start(features.history)
    early = _draw_windows(features, 0, split, TRAINING_WINDOWS // 2, rng)
    late = _draw_windows(features, split, origin, VALIDATION_WINDOWS, rng)
    everything = _draw_windows(features, 0, origin, TRAINING_WINDOWS, rng)
    example = features.describe(np.array([0]), np.array([origin]), np.array([1]))
    with seeded(seed):
        network = CountNetwork(example.features.shape[1], settings.width)
    if early is None or late is None or everything is None:
        return network, FitReport([])
    steps = int(np.clip(len(early[1]) // (4 * BATCH), 10, STEPS))
    report = CountModule(network).learn(
        _batches(early), [late], _batches(everything), steps, settings, seed, options
    )
    network.shrink(_trust(features.history))
    return network, report
