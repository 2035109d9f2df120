"""Fits the count head to a cohort, as far as the cohort's size warrants."""

import copy
from dataclasses import replace

import numpy as np
import torch

from models.counts.daily import DailyCounts
from models.counts.examples import Weeks, WindowSampler
from models.counts.features import Windows
from models.counts.learning import CountModule
from models.counts.network import CountNetwork
from models.counts.settings import CountHead
from models.history.history import History
from models.history.vocabulary import DAY_SECONDS
from models.pretrained.weights import WeightsFiles
from models.seeding import seeded
from models.training import TrainerOptions, fit

HALF_LIFE_DAYS = 2500
VARIED, SHIFTED = 0.05, 0.1
MOST_REPOS = 10_000
EPOCHS = 5
ADAPTING_RATE, SCRATCH_RATE = 1e-3, 3e-3
STEPS = 25  # in an epoch
FEWEST_WEEKS, AMPLE_WEEKS, MOST_TRUST = 1000, 3000, 0.6  # from benchmarks/adaptation.py
WEEKS_A_SCRATCH_STEP, MOST_SCRATCH_STEPS = 100, 150


def trust(weeks: Weeks) -> float:
    """Return how far to move from the starting weights to those fitted on these weeks, 0 to 1.

    It goes by size alone, because a small cohort's own past does not show the harm coming.
    """
    return float(np.interp(weeks.effective, [FEWEST_WEEKS, AMPLE_WEEKS], [0, MOST_TRUST]))


class ShiftingSampler(WindowSampler):
    """Gives some windows a recent change of level, lest a steady past teach that none happens."""

    def windows(self, size: int, rng: np.random.Generator) -> Windows:
        """Draw windows, of which some had another level until up to three months before."""
        windows = super().windows(size, rng)
        size = len(windows.repo)
        factor = np.where(rng.random(size) < SHIFTED, rng.lognormal(0, 0.7, size), 1)
        changed_on = windows.start - rng.integers(7, 90, size)
        return replace(windows, changed_on=changed_on, earlier_scale=factor)


def recent_weeks(counts: DailyCounts, end: np.ndarray, rng: np.random.Generator) -> Weeks:
    """List each repository's weeks before its `end`, favouring the later ones."""
    weeks = Weeks.of(counts, 0 * end, end, rng)
    age = end.max() - weeks.first_day
    return replace(weeks, weight=weeks.weight * 0.5 ** (age / HALF_LIFE_DAYS))


def tuned(
    start: CountNetwork,
    sampler: WindowSampler,
    rate: float,
    steps: int,
    seed: int,
    options: TrainerOptions | None = None,
) -> CountNetwork:
    """Return a copy of `start` that has trained for `steps` in each epoch."""
    module = CountModule(copy.deepcopy(start), rate, decay=0)
    fit(module, sampler, [], steps=steps, epochs=EPOCHS, patience=1, seed=seed, options=options)
    return module.network


def between(start: CountNetwork, end: CountNetwork, share: float) -> CountNetwork:
    """Return the network whose weights lie `share` of the way from those of `start` to `end`."""
    mixed, ends = copy.deepcopy(start), end.state_dict()
    mixed.load_state_dict({k: torch.lerp(v, ends[k], share) for k, v in start.state_dict().items()})
    return mixed.eval()


def fit_counts(
    history: History,
    head: CountHead,
    weights: WeightsFiles,
    seed: int,
    options: TrainerOptions | None = None,
) -> CountNetwork:
    """Return the count head for a history: pretrained, adapted to it, or trained on it alone."""
    with seeded(seed):
        start = CountNetwork().eval() if head == "scratch" else CountNetwork.pretrained(weights)
    if head == "pretrained":
        return start
    rng = np.random.default_rng(seed)
    if len(history) > MOST_REPOS:
        history = history.only(rng.choice(len(history), MOST_REPOS, replace=False))
    counts = DailyCounts.of(history)
    weeks = recent_weeks(counts, np.full(len(history), history.origin // DAY_SECONDS), rng)
    sampler, share = ShiftingSampler(counts, weeks, VARIED), trust(weeks)
    if not share or sampler.is_empty:
        return start
    if head == "scratch":
        steps = min(int(weeks.effective / WEEKS_A_SCRATCH_STEP), MOST_SCRATCH_STEPS)
        return tuned(start, sampler, SCRATCH_RATE, steps, seed, options)
    return between(start, tuned(start, sampler, ADAPTING_RATE, STEPS, seed, options), share)
