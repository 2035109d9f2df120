"""Cuts work into pieces of a bounded size."""

import numpy as np


def runs(load: np.ndarray) -> list[np.ndarray]:
    """Return the numbers of the items in consecutive runs, each with a total load of about one."""
    run = np.floor(load.cumsum() - load)
    return np.split(np.arange(len(load)), np.flatnonzero(np.diff(run)) + 1)
