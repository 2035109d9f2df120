"""What the count head sees of a repository at an origin: rates over nested spans of its past."""

import numpy as np
import torch

from models.history.history import History
from models.history.observed import ANY
from models.history.vocabulary import DAY_SECONDS, N_TYPES, WEEK_SECONDS
from models.simulator.clock import Clock
from models.simulator.counts.daily import N_SIGNALS, DailyCounts
from models.simulator.counts.network import LAGS, CountInputs

LAUNCH_DAYS = 20  # at this age, about half of a new repository's rate is a burst that will pass

_COLUMNS = [*range(N_TYPES), *[ANY] * N_SIGNALS]
_TYPE_LAGS = [LAGS.index(days) for days in (14, 56, 448)]
_SIGNAL_LAGS = [LAGS.index(days) for days in (3, 14, 56, 224)]
_PACE_SCALES = {1: 1, 3: 1.5, 7: 4, 14: 6, 28: 8}  # by days; they even out the inputs' sizes
_BLOCK = 20_000


class WindowFeatures:
    """Describes windows that start at midnight, from what lay before each."""

    def __init__(self, history: History, clock: Clock) -> None:
        self.history, self.clock, self.daily = history, clock, DailyCounts.of(history)

    def _rates(self, repo: np.ndarray, start: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Daily rates [windows, lags, types + signals], and the days they rest on [windows, lags].

        What was not observed of a stretch is filled in at the rate of the next longer one.
        """
        born = self.history.birth[repo] // DAY_SECONDS * DAY_SECONDS
        rates, lengths = [], []
        longer = None
        for lag in reversed(LAGS):
            since = np.maximum(start - lag * DAY_SECONDS, born)
            length = (self.clock(start) - self.clock(since))[:, None]
            seen = self.history.observed.between(repo, since, start, self.clock)[:, _COLUMNS]
            count = self.daily.between(repo, since, start)
            if longer is None:
                longer = count / seen.clip(0.5)
            else:
                longer = (count + longer * (length - seen).clip(0)) / length.clip(0.5)
            rates.append(longer.astype(np.float32))
            lengths.append(length.clip(0.5).astype(np.float32))
        return np.stack(rates[::-1], axis=1), np.stack(lengths[::-1], axis=1)

    def _pace_before(self, start: np.ndarray, days: int) -> np.ndarray:
        """A holiday slows some repositories more than the cohort, and is then no real decline."""
        return np.log(
            ((self.clock(start) - self.clock(start - days * DAY_SECONDS)) / days).clip(0.05)
        )

    def _describe(self, repo: np.ndarray, start: np.ndarray, days: np.ndarray) -> CountInputs:
        history, observed = self.history, self.history.observed
        known = history.known_types(repo, start)
        rates, length = self._rates(repo, start)
        by_type = rates[..., :N_TYPES] * known[:, None]
        total = by_type.sum(axis=2, keepdims=True)
        level = np.log(total + 0.5 / length)
        signals = np.log(rates[..., N_TYPES:] + 0.5 / length)
        born, end = history.birth[repo], start + days * DAY_SECONDS
        exposure = self.clock(end) - self.clock(start)
        unborn = observed.between(repo, born - 30 * DAY_SECONDS, born)[:, ANY]
        # A first event after a telling silence is a launch, and not where observation began.
        launched = (unborn / DAY_SECONDS * total[:, -1, 0] - 3).clip(0, 1) * (
            unborn >= WEEK_SECONDS
        )
        lasting = 1 - launched * LAUNCH_DAYS / (LAUNCH_DAYS + (start - born) / DAY_SECONDS)
        spans = [
            observed.between(repo, self.daily.last_active(repo, start), start)[:, ANY],
            start - born,
            unborn,
            end - start,
        ]
        features = [
            level / 2,
            np.diff(level, axis=1),
            signals[..., 0] / 2,
            (signals - level)[:, _SIGNAL_LAGS],
            np.sqrt(by_type / (total + 0.5 / length))[:, _TYPE_LAGS] * 2,
            np.log1p(np.stack(spans, axis=1) / DAY_SECONDS) / 2 - 1,
            np.log(exposure / days) * 3,
            np.log((exposure + 14) / (days + 14)) * 8,
            *(self._pace_before(start, lag) * scale for lag, scale in _PACE_SCALES.items()),
        ]
        flat = np.concatenate([part.reshape(len(repo), -1) for part in features], axis=1)
        return CountInputs(
            repo=torch.from_numpy(repo),
            features=torch.from_numpy(flat.astype(np.float32)),
            rates=torch.from_numpy(by_type * lasting[:, None, None].astype(np.float32)),
            exposure=torch.from_numpy((exposure[:, None] * known).astype(np.float32)),
        )

    def describe(self, repo: np.ndarray, start: np.ndarray, days: np.ndarray) -> CountInputs:
        blocks = [slice(at, at + _BLOCK) for at in range(0, len(repo), _BLOCK)]
        parts = [self._describe(repo[block], start[block], days[block]) for block in blocks]
        return CountInputs(*(torch.cat(field) for field in zip(*parts, strict=True)))

    def with_outcomes(
        self, repo: np.ndarray, start: np.ndarray, days: np.ndarray
    ) -> tuple[CountInputs, torch.Tensor]:
        """Past windows, each exposed only as far as it was observed, and their counts by type."""
        windows, end = self.describe(repo, start, days), start + days * DAY_SECONDS
        known = (windows.exposure > 0).numpy()
        seen = self.history.observed.between(repo, start, end, self.clock)[:, :N_TYPES] * known
        counts = self.daily.between(repo, start, end)[:, :N_TYPES] * (seen > 0)
        exposure = torch.from_numpy(seen.astype(np.float32))
        return windows._replace(exposure=exposure), torch.from_numpy(counts.astype(np.float32))
