"""k-means groups of users, fitted once and applied to users seen at any later time."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances_argmin
from threadpoolctl import threadpool_limits

from models.categories import commonest, flags
from models.history.history import History, is_bot
from models.history.vocabulary import BOT_GROUP, RESERVED_GROUPS, UNKNOWN_GROUP
from models.users.features import PROFILE_COUNTS, TYPE_COUNTS, group_activity, user_table
from models.users.settings import GroupSettings

USERS_A_GROUP = 10
COUNTRIES = 10
FIT_SAMPLE = 200_000

_IS_BOT = is_bot(pl.col("actor")) | pl.col("user_type").eq_missing("Bot")


def _features(users: pl.DataFrame, countries: list[str], behaviour: bool) -> np.ndarray:
    doings = [
        pl.col("events", "touched", "days", "span").log1p(),
        (pl.col(TYPE_COUNTS) / pl.col("events")).sqrt(),
    ]
    return (
        users.select(
            pl.col(PROFILE_COUNTS).clip(0).log1p(),
            *(doings if behaviour else []),
            *flags("user_type", ["Organization"]),
            *flags("country", countries),
        )
        .cast(pl.Float64)
        .to_numpy()
    )


@dataclass(frozen=True)
class Centres:
    countries: list[str]
    behaviour: bool
    scale: np.ndarray  # [features]
    points: np.ndarray  # [groups, features]

    def place(self, users: pl.DataFrame) -> np.ndarray:
        return _features(users, self.countries, self.behaviour) / self.scale

    def assign(self, users: pl.DataFrame) -> pl.DataFrame:
        parts = map(self.place, users.iter_slices(FIT_SAMPLE))
        nearest = np.concatenate([[], *(pairwise_distances_argmin(x, self.points) for x in parts)])
        group = pl.when(_IS_BOT).then(BOT_GROUP).otherwise(pl.Series(nearest + RESERVED_GROUPS))
        return users.select("actor", group=group.cast(pl.Int16))


def _of_events(events: pl.DataFrame, members: pl.DataFrame) -> np.ndarray:
    actors = events.select("actor")
    groups = actors.join(members, on="actor", how="left", maintain_order="left")["group"]
    return groups.fill_null(UNKNOWN_GROUP).to_numpy()


@dataclass(frozen=True)
class UserGroups:
    centres: Centres
    members: pl.DataFrame  # actor, group
    activity: np.ndarray  # [groups, features], the reserved groups included

    def of_events(self, history: History, profiles: pl.DataFrame) -> np.ndarray:
        """Each event's group. Users keep the one they were fitted with; others get the nearest."""
        groups = _of_events(history.events, self.members).copy()
        later = groups == UNKNOWN_GROUP
        events = history.events.filter(later)
        groups[later] = _of_events(
            events, self.centres.assign(user_table(history, profiles, events))
        )
        return groups


def _fit_centres(people: pl.DataFrame, settings: GroupSettings, seed: int) -> Centres:
    countries = commonest(people["country"], COUNTRIES)
    sample = people.sample(min(FIT_SAMPLE, people.height), seed=seed)
    features = _features(sample, countries, settings.behaviour)
    if people.is_empty():
        features = np.zeros((1, features.shape[1]))
    # The floor keeps a rare flag from being stretched until it outweighs everything else.
    scale = features.std(axis=0).clip(0.5)
    # Most users act once, in one of a few ways, so distinct rows are far fewer than users.
    distinct, weight = np.unique((features / scale).round(2), axis=0, return_counts=True)
    count = max(1, min(settings.count, len(distinct), people.height // USERS_A_GROUP))
    with threadpool_limits(1):
        means = KMeans(count, random_state=seed).fit(distinct, sample_weight=weight)
    return Centres(countries, settings.behaviour, scale, means.cluster_centers_)


def fit_groups(
    history: History, profiles: pl.DataFrame, settings: GroupSettings, seed: int
) -> UserGroups:
    users = user_table(history, profiles, history.events)
    centres = _fit_centres(users.filter(~_IS_BOT), settings, seed)
    members, count = centres.assign(users), RESERVED_GROUPS + len(centres.points)
    activity = group_activity(history, _of_events(history.events, members), count)
    return UserGroups(centres, members.rechunk(), activity)
