"""k-means groups of users, fitted once and applied to users seen at any later time."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances_argmin
from threadpoolctl import threadpool_limits

from models.categories import commonest, flags
from models.history.history import PROFILE_COUNTS, History, is_bot
from models.history.vocabulary import BOT_GROUP, RESERVED_GROUPS, UNKNOWN_GROUP
from models.users.features import TYPE_COUNTS, group_activity, user_table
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
    """The centres that k-means found, and how users' features were scaled for it."""

    countries: list[str]
    behaviour: bool
    scale: np.ndarray  # [features]
    points: np.ndarray  # [groups, features]

    def place(self, users: pl.DataFrame) -> np.ndarray:
        """Return the point of each row of a user table, in the centres' space."""
        return _features(users, self.countries, self.behaviour) / self.scale

    def assign(self, users: pl.DataFrame) -> pl.DataFrame:
        """Return each user's nearest group, or that of the bots: actor, group."""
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
    """The fitted groups, their members, and their activity features."""

    centres: Centres
    members: pl.DataFrame  # actor, group
    activity: np.ndarray  # [groups, features], the reserved groups included

    @property
    def count(self) -> int:
        """The number of groups, the reserved ones included."""
        return len(self.activity)

    def _with_newcomers(self, history: History, events: pl.DataFrame) -> pl.DataFrame:
        """Return the members, and the nearest group of each other user, judged by `events`."""
        others = events.join(self.members, on="actor", how="anti", maintain_order="left")
        return pl.concat([self.members, self.centres.assign(user_table(history, others))])

    def to_frame(self, history: History) -> pl.DataFrame:
        """Return the group of each user of a history: actor, group."""
        users = self._with_newcomers(history, history.events)
        return users.join(history.events, on="actor", how="semi").sort("actor")

    def of_events(self, history: History) -> np.ndarray:
        """Return each event's group. Users keep their fitted one, and others get the nearest."""
        return _of_events(history.events, self._with_newcomers(history, history.events))

    def at_first_sight(self, history: History, past: History) -> np.ndarray:
        """Return each event's group, such that none depends on a later event.

        A user who is new since `past` is judged by their first event alone.
        """
        firsts = history.events.sort("time", "repo", "type").unique("actor", keep="first")
        known = replace(past, profiles=history.profiles)
        return _of_events(history.events, self._with_newcomers(known, firsts))


def _fit_centres(people: pl.DataFrame, most: int, behaviour: bool, seed: int) -> Centres:
    countries = commonest(people["country"], COUNTRIES)
    sample = people.sample(min(FIT_SAMPLE, people.height), seed=seed)
    features = _features(sample, countries, behaviour)
    if people.is_empty():
        features = np.zeros((1, features.shape[1]))
    # The floor keeps a rare flag from being stretched until it outweighs everything else.
    scale = features.std(axis=0).clip(0.5)
    # Most users act once, in one of a few ways, so distinct rows are far fewer than users.
    distinct, weight = np.unique((features / scale).round(2), axis=0, return_counts=True)
    count = max(1, min(most, len(distinct), people.height // USERS_A_GROUP))
    with threadpool_limits(1):
        means = KMeans(count, random_state=seed).fit(distinct, sample_weight=weight)
    return Centres(countries, behaviour, scale, means.cluster_centers_)


def fit_groups(history: History, settings: GroupSettings, seed: int) -> UserGroups:
    """Cluster the people of a history. Bots and unknown actors have a group each."""
    users = user_table(history, history.events)
    behaviour = settings.by_behaviour(history.profiles["followers"].count() / max(users.height, 1))
    centres = _fit_centres(users.filter(~_IS_BOT), settings.count, behaviour, seed)
    members, count = centres.assign(users), RESERVED_GROUPS + len(centres.points)
    activity = group_activity(history, _of_events(history.events, members), count)
    return UserGroups(centres, members.rechunk(), activity)
