"""How sure a difference in mean loss is, from resampling whole repositories."""

import numpy as np

RESAMPLES = 1000


def difference_interval(differences: np.ndarray, windows: np.ndarray, seed: int) -> np.ndarray:
    """[2, ...]: the 95% interval, from sums [..., repos, losses] over each one's `windows`."""
    rng, n = np.random.default_rng(seed), len(windows)
    picks = (np.bincount(rng.integers(n, size=n), minlength=n) for _ in range(RESAMPLES))
    means = np.stack([pick @ differences / (pick @ windows) for pick in picks])
    return np.quantile(means, [0.025, 0.975], axis=0)
