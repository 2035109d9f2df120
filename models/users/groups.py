"""k-means groups of users, fitted once and applied to users seen at any later time."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances_argmin
from threadpoolctl import threadpool_limits

from models.history.history import History, is_bot
from models.history.vocabulary import BOT_GROUP, RESERVED_GROUPS, UNKNOWN_GROUP
from models.users.features import PROFILE_COUNTS, TYPE_COUNTS, user_table
from models.users.settings import GroupSettings

USERS_A_GROUP = 10
COUNTRIES = 10
FIT_SAMPLE = 200_000

_IS_BOT = is_bot(pl.col("actor")) | pl.col("user_type").eq_missing("Bot")


@dataclass(frozen=True)
class UserGroups:
    countries: list[str]
    scale: np.ndarray  # [features]
    centres: np.ndarray  # [groups, features]
    members: pl.DataFrame  # actor, group

    def __len__(self) -> int:
        return RESERVED_GROUPS + len(self.centres)

    def of_events(self, history: History, profiles: pl.DataFrame) -> np.ndarray:
        """Each event's group. Users keep the group they were fitted with; others get the nearest."""
        known = history.events.select("actor").join(
            self.members, on="actor", how="left", maintain_order="left"
        )
        if known["group"].null_count() > known["actor"].null_count():
            later = user_table(history, profiles).join(self.members, on="actor", how="anti")
            known = known.update(
                _assign(later, self.countries, self.scale, self.centres), on="actor"
            )
        return known["group"].fill_null(UNKNOWN_GROUP).to_numpy()


def _features(users: pl.DataFrame, countries: list[str]) -> np.ndarray:
    return (
        users.select(
            pl.col(*PROFILE_COUNTS, "events", "touched", "days", "span").clip(0).log1p(),
            (pl.col(TYPE_COUNTS) / pl.col("events")).sqrt(),
            pl.col("user_type").eq_missing("Organization"),
            *(
                pl.col("country").eq_missing(country).alias(f"country_{number}")
                for number, country in enumerate(countries)
            ),
        )
        .cast(pl.Float64)
        .to_numpy()
    )


def _assign(
    users: pl.DataFrame, countries: list[str], scale: np.ndarray, centres: np.ndarray
) -> pl.DataFrame:
    nearest = pairwise_distances_argmin(_features(users, countries) / scale, centres)
    group = pl.when(_IS_BOT).then(BOT_GROUP).otherwise(pl.Series(nearest + RESERVED_GROUPS))
    return users.select("actor", group=group.cast(pl.Int16))


def fit_groups(
    history: History, profiles: pl.DataFrame, settings: GroupSettings, seed: int
) -> UserGroups:
    users = user_table(history, profiles)
    people = users.filter(~_IS_BOT)
    common = people["country"].drop_nulls().value_counts().sort("count", "country", descending=True)
    countries = common["country"].head(COUNTRIES).to_list()
    features = _features(people.sample(min(FIT_SAMPLE, people.height), seed=seed), countries)
    if people.is_empty():
        features = np.zeros((1, features.shape[1]))
    # The floor keeps a rare flag from being stretched until it outweighs everything else.
    scale = features.std(axis=0).clip(0.5)
    # Most users act once, in one of a few ways, so distinct rows are far fewer than users.
    distinct, weight = np.unique((features / scale).round(2), axis=0, return_counts=True)
    count = max(1, min(settings.count, len(distinct), people.height // USERS_A_GROUP))
    with threadpool_limits(1):
        centres = (
            KMeans(count, random_state=seed).fit(distinct, sample_weight=weight).cluster_centers_
        )
    members = (
        _assign(users, countries, scale, centres)
        if users.height
        else pl.DataFrame(schema={"actor": pl.String, "group": pl.Int16})
    )
    return UserGroups(countries, scale, centres, members)
