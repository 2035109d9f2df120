"""What the paper's stages read: a history, with the groups and embeddings fitted for it."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from models.history.history import History
from models.paper.settings import PaperSettings
from models.paper.truth import Truth
from models.paper.variants import Variant
from models.users.settings import GroupSettings
from tasks.runtime.stage import Result
from tasks.simulation.files import load_history, load_object, load_profiles

if TYPE_CHECKING:
    from models.paper.windows import TokenWindows
    from models.users.groups import UserGroups

BOTS_AND_UNKNOWN = 2


def paper_groups(settings: PaperSettings, selected: Result) -> GroupSettings:
    """Without profiles, Table 1's features would put nearly every user in one group."""
    behaviour = settings.grouping == "behaviour"
    if settings.grouping == "auto":
        events = pl.scan_parquet(selected / "events.parquet", glob=False)
        users = events.select(pl.col("actor").drop_nulls().n_unique()).collect().item()
        behaviour = 2 * load_profiles(selected)["followers"].count() < users
    return GroupSettings(count=settings.groups - BOTS_AND_UNKNOWN, behaviour=behaviour)


@dataclass(frozen=True)
class Inputs:
    selected: Result
    origin: datetime
    groups: Result
    embeddings: Result

    def history(self) -> History:
        return load_history(self.selected, self.origin)

    def users(self) -> "UserGroups":
        return load_object(self.groups / "groups.pt")

    def windows(
        self, history: History, variant: Variant, length: int, trained_before: int
    ) -> "TokenWindows":
        from models.paper.windows import TokenWindows, repo_features

        groups = self.users().of_events(history, load_profiles(self.selected))
        repos = repo_features(history, load_object(self.embeddings / "repos.pt"), variant)
        return TokenWindows(history, variant, groups, repos, length, trained_before)


@dataclass(frozen=True)
class Trial:
    """`later` is the history at the end of the `days` that are tested."""

    past: Inputs
    later: Result
    days: int

    @property
    def end(self) -> datetime:
        return self.past.origin + timedelta(self.days)

    def truth(self) -> Truth:
        groups_of = partial(self.past.users().of_events, profiles=load_profiles(self.later))
        return Truth(self.past.history(), load_history(self.later, self.end), groups_of)
