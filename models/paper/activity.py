"""Table 1's activity features: a group's in the repository at hand, then in all repositories."""

import numpy as np
import polars as pl

from models.history.history import History
from models.users.features import mean_activity

_SPAN = 2**31  # packs a repository and a group into one sortable number


class _Table:
    def __init__(self, activity: pl.DataFrame) -> None:
        self.keys = np.append(activity["group"].to_numpy(), np.iinfo(np.int64).max)
        self.rows = np.pad(activity.drop("group").cast(pl.Float32).to_numpy(), [(0, 1), (0, 0)])

    def __getitem__(self, keys: np.ndarray) -> np.ndarray:
        at = np.searchsorted(self.keys, keys)
        return self.rows[np.where(self.keys[at] == keys, at, -1)]


class GroupActivity:
    """Each group's activity features, taken once over the events before `end`."""

    def __init__(self, history: History, groups: np.ndarray, end: int) -> None:
        events = history.events.with_columns(group=groups.astype(np.int64))
        events = events.filter(pl.col("time") < end)
        paired = events.with_columns(pl.col("group") + pl.col("repo").cast(pl.Int64) * _SPAN)
        self.within = _Table(mean_activity(paired, ["actor", "repo"]))
        self.overall = _Table(mean_activity(events, ["actor"]))

    def of(self, repo: np.ndarray, group: np.ndarray) -> np.ndarray:
        """Return the features [..., 28] of groups in repositories, or zeros for the unseen."""
        return np.concatenate([self.within[repo * _SPAN + group], self.overall[group]], axis=-1)
