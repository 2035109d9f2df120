"""Puts user groups into words. Groups that get the same words are one role."""

from typing import NamedTuple

import numpy as np
import polars as pl

from models.history.history import History
from models.history.vocabulary import BOT_GROUP, N_TYPES, RESERVED_GROUPS, TYPES

# By the events of a group's median member.
WHO = {
    1: "One-time visitors",
    2: "Occasional users",
    10: "Regulars",
    200: "Very active people",
}
DOING = {
    "CommitCommentEvent": "comment on commits",
    "CreateEvent": "create branches",
    "DeleteEvent": "delete branches",
    "ForkEvent": "fork",
    "IssueCommentEvent": "comment",
    "IssuesEvent": "file issues",
    "PullRequestEvent": "work on pull requests",
    "PullRequestReviewCommentEvent": "review code",
    "PushEvent": "push",
    "WatchEvent": "star",
}
MOSTLY = 0.7  # the share of its events with which one type describes a group


class Roles(NamedTuple):
    """The words for each role, and the role of each user group and event."""

    words: list[str]
    of_group: np.ndarray  # [groups]
    of_event: np.ndarray  # [events]


def describe_groups(history: History, groups: np.ndarray, n_groups: int) -> Roles:
    """Name each user group by what its members do. `groups` has each event's group."""
    cells = groups.astype(np.int64) * N_TYPES + history.type
    by_type = np.bincount(cells, minlength=n_groups * N_TYPES).reshape(n_groups, N_TYPES)
    members = history.events.select("actor", group=groups).group_by("group", "actor").len()
    typical = dict(members.group_by("group").agg(pl.median("len")).iter_rows())
    phrases = [_phrase(group, typical.get(group), by_type[group]) for group in range(n_groups)]
    words, of_group = np.unique(phrases, return_inverse=True)
    return Roles(words.tolist(), of_group, of_group[groups])


def _phrase(group: int, typical: float | None, by_type: np.ndarray) -> str:
    if group == BOT_GROUP:
        return "Bots"
    if group < RESERVED_GROUPS or typical is None:
        return "Accounts that the source does not name"
    who = [name for least, name in WHO.items() if typical >= least][-1]
    first, second = np.argsort(-by_type, kind="stable")[:2]
    kinds = [first] if by_type[first] >= MOSTLY * by_type.sum() else sorted([first, second])
    return f"{who} who mostly {' and '.join(DOING[TYPES[kind]] for kind in kinds)}"
