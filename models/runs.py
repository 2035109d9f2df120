"""Cuts work into pieces of a bounded size."""

import numpy as np


def runs(load: np.ndarray) -> list[np.ndarray]:
    """Consecutive runs of items, each with a load of about one."""
    run = np.floor(load.cumsum() - load)
    return np.split(np.arange(len(load)), np.flatnonzero(np.diff(run)) + 1)
