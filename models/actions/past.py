"""The actions of a history: which of them its sources record, and how often each happened."""

from typing import NamedTuple

import numpy as np
import polars as pl

from models.actions.vocabulary import ACTIONS, NO_ACTION, OTHER, SUBJECTS
from models.history.history import History
from models.history.vocabulary import DAY_SECONDS, MEMORY_DAYS

MEMORIES_DAYS = (30, 120, 480)
LATEST_EVENTS = 100
MOST_UNNAMED = 0.05  # a greater share of events without an action means that the source has none


def action_numbers(events: pl.DataFrame) -> np.ndarray:
    """Return the number of each event's action. Only issues and pull requests have one."""
    action = pl.col("action")
    number = pl.coalesce(
        *(pl.when(action == name).then(n) for n, name in enumerate(ACTIONS)), OTHER
    )
    named = action.is_not_null() & pl.col("type").is_in(SUBJECTS)
    chosen = pl.when(named).then(number).otherwise(NO_ACTION).cast(pl.Int8)
    return events.select(chosen).to_series().to_numpy()


def _subject_events(history: History) -> pl.DataFrame:
    events = history.events.select("repo", "type", "time", "action")
    events = events.filter(pl.col("type").is_in(SUBJECTS))
    subject = (pl.col("type") == SUBJECTS[1]).cast(pl.Int64)
    return events.select("repo", "time", subject=subject, action=action_numbers(events))


def recorded_actions(history: History) -> np.ndarray:
    """Tell which actions [repos, subjects, actions] each repository's source records.

    Sources do not declare this: a table may have only openings, or lack any one action. So
    an action counts as recorded once it has occurred lately among repositories observed together.
    """
    scope = history.observed.repo_scope
    events = _subject_events(history)
    time = pl.col("time")
    lately = (time >= history.origin - MEMORY_DAYS * DAY_SECONDS) | (
        time >= time.top_k(LATEST_EVENTS).min().over("scope", "subject")
    )
    events = events.with_columns(scope=scope[events["repo"].to_numpy()]).filter(lately)
    counts = np.zeros((scope.max() + 1, len(SUBJECTS), len(ACTIONS) + 1))
    np.add.at(counts, tuple(events["scope", "subject", "action"].to_numpy().T), 1)
    named = counts[..., [NO_ACTION]] <= MOST_UNNAMED * counts.sum(axis=2, keepdims=True)
    return ((counts[..., :NO_ACTION] > 0) & named)[scope] & history.forecast_types[
        :, SUBJECTS, None
    ]


class PastActions(NamedTuple):
    """Each repository's actions so far, forgotten over each of `MEMORIES_DAYS`."""

    recorded: np.ndarray  # [repos, subjects, actions]
    counts: np.ndarray  # [repos, subjects, memories, actions]
    days: np.ndarray  # [repos, subjects, memories]: the days observed, forgotten alike

    @classmethod
    def of(cls, history: History) -> "PastActions":
        """Count the actions before a history's origin."""
        events = _subject_events(history).filter(pl.col("action") != NO_ACTION)
        repo, time, subject, action = events.to_numpy().T
        shape = len(history), len(SUBJECTS), len(ACTIONS)
        cell = np.ravel_multi_index((repo, subject, action), shape)
        repos, now = np.arange(len(history)), np.full(len(history), history.origin)
        counts, days = [], []
        for memory in MEMORIES_DAYS:

            def clock(time: np.ndarray, memory: int = memory) -> np.ndarray:
                return memory * np.exp(np.minimum(time - history.origin, 0) / DAY_SECONDS / memory)

            counts.append(np.bincount(cell, clock(time) / memory, np.prod(shape)).reshape(shape))
            days.append(history.observed.between(repos, history.birth, now, clock)[:, SUBJECTS])
        recorded = recorded_actions(history)
        return cls(recorded, np.stack(counts, 2) * recorded[:, :, None], np.stack(days, 2))

    def take(self, repos: np.ndarray) -> "PastActions":
        """Return the rows of some repositories."""
        return PastActions(*(field[repos] for field in self))
