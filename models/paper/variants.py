"""The rows of the paper's Tables 2 to 4."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Variant:
    """Which of the paper's inputs and outputs a network has."""

    marker: bool = True
    activity: bool = True
    repo: Literal["embedding", "index", "profile", "none"] = "embedding"
    groups: bool = True  # without them, the activity features are each user's own
    single_task: bool = False  # only the type is predicted


VARIANTS = {
    "baseline": Variant(marker=False, activity=False, repo="none"),
    "no-embedding": Variant(repo="none"),
    "no-activity": Variant(activity=False),
    "repo-index": Variant(repo="index"),
    "repo-profile": Variant(repo="profile"),
    "no-marker": Variant(marker=False),
    "paper": Variant(),
    "single-task-no-groups": Variant(single_task=True, groups=False),
    "single-task": Variant(single_task=True),
}
UNTRAINED = ("random", "previous", "no-event")

Row = Literal[
    "random",
    "previous",
    "no-event",
    "baseline",
    "no-embedding",
    "no-activity",
    "repo-index",
    "repo-profile",
    "no-marker",
    "paper",
    "count-first",
    "single-task-no-groups",
    "single-task",
]
