"""How well each number of user groups fits: the paper's elbow and silhouette analyses."""

import numpy as np
import polars as pl
from sklearn.metrics import silhouette_score

from models.history.history import History
from models.history.vocabulary import RESERVED_GROUPS
from models.users.features import user_table
from models.users.groups import fit_groups
from models.users.settings import GroupSettings

COUNTS = (2, 5, 10, 20, 50, 75, 150, 200)
SILHOUETTE_SAMPLE = 4000
_SCHEMA = pl.Schema({"groups": pl.Int64, "inertia": pl.Float64, "silhouette": pl.Float64})


def group_fit(history: History, settings: GroupSettings, seed: int) -> pl.DataFrame:
    """Return the inertia and the silhouette of each number of groups that the data allows.

    Inertia is a user's mean squared distance from the centre of their group.
    """
    users, rows = user_table(history, history.events), []
    for count in sorted({*COUNTS, settings.count}):
        groups = fit_groups(history, settings.model_copy(update={"count": count}), seed)
        label = groups.members["group"].to_numpy() - RESERVED_GROUPS
        points, label = groups.centres.place(users)[label >= 0], label[label >= 0]
        if not len(label):
            break
        some = np.random.default_rng(seed).permutation(len(label))[:SILHOUETTE_SAMPLE]
        inertia = ((points - groups.centres.points[label]) ** 2).sum(axis=1).mean()
        apart = silhouette_score(points[some], label[some]) if np.ptp(label[some]) else None
        rows.append((len(groups.centres.points), inertia, apart))
        if len(groups.centres.points) < count:
            break
    table = pl.DataFrame(rows, _SCHEMA, orient="row").unique("groups", maintain_order=True)
    return table.with_columns(pl.selectors.float().round(6))
