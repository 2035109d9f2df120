"""The numbers that go into the LSTM with each token, alike in training and in sampling."""

import numpy as np
import torch
from torch import Tensor

from models.history.pieces import repo_slices
from models.history.vocabulary import DAY_SECONDS, HOUR_SECONDS, WEEK_SECONDS

MEMORIES = np.array(
    [120, HOUR_SECONDS, 8 * HOUR_SECONDS, 3 * DAY_SECONDS, 30 * DAY_SECONDS, 180 * DAY_SECONDS],
    np.float64,
)
TOKEN_INPUTS = len(MEMORIES) + 6
WINDOW_INPUTS = 4
_FORGOTTEN = 30.0


def _tensor(columns: list[np.ndarray]) -> Tensor:
    return torch.from_numpy(np.stack(columns, axis=-1).astype(np.float32))


def running_decayed_counts(repo: np.ndarray, time: np.ndarray) -> np.ndarray:
    """Return the decayed counts [tokens, memories] of a repository's tokens up to each one."""
    decayed_counts = np.empty((len(time), len(MEMORIES)), np.float32)
    for rows in repo_slices(repo):
        is_first = np.diff(repo[rows], prepend=-1) > 0
        delay = np.where(is_first, np.inf, np.diff(time[rows], prepend=0))
        for column, memory in enumerate(MEMORIES):
            elapsed = np.minimum(delay / memory, _FORGOTTEN).cumsum()
            decayed_counts[rows, column] = np.exp(np.logaddexp.accumulate(elapsed) - elapsed)
    return decayed_counts


def next_decayed_counts(decayed_counts: np.ndarray, delay: np.ndarray) -> np.ndarray:
    """Return the decayed counts after one more token, `delay` seconds later."""
    return decayed_counts * np.exp(-delay[:, None] / MEMORIES) + 1


def token_inputs(time: np.ndarray, delay: np.ndarray, decayed_counts: np.ndarray) -> Tensor:
    """Return a token's numbers: its delay, its time of day and week, and the decayed counts."""
    angles = [
        (2 * np.pi * (time % period) / period).astype(np.float32)
        for period in (DAY_SECONDS, WEEK_SECONDS)
    ]
    return _tensor(
        [
            np.log1p(delay) / 4 - 2,
            delay < 2,
            *(wave(angle) for angle in angles for wave in (np.sin, np.cos)),
            *np.moveaxis(np.log(decayed_counts) / 2, -1, 0),
        ]
    )


def window_inputs(log_days: np.ndarray, events: np.ndarray) -> Tensor:
    """Describe the rest of a window by the log of the clock's time left and the events to come."""
    log_events, log_days = np.log(events.clip(1)), log_days.clip(-9)
    return _tensor([log_events / 2 - 1, log_days / 2, (log_events - log_days) / 2, 0 * log_days])


def open_inputs(rate: np.ndarray) -> Tensor:
    """Describe a future with no window, by a recent rate of events a day."""
    return _tensor([0 * rate, 0 * rate, np.log(rate) / 2, 0 * rate + 2])
