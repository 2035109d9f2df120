"""Lets simulators that give their paths as a frame be scored like GitEvolve's own."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import polars as pl

from models.actions.vocabulary import ACTIONS, NO_ACTION, OTHER
from models.errors import InvalidPaths
from models.history.history import History
from models.history.vocabulary import DAY_SECONDS, TYPES, UNKNOWN_GROUP
from models.simulator.interface import Simulator
from models.simulator.paths import Paths

COLUMNS = ("repo", "path", "type", "created_at")
PATHS_A_PART = 50_000
_TYPE_NUMBERS = {name.removesuffix("Event"): number for number, name in enumerate(TYPES)}
_ACTION_NUMBERS = {name: number for number, name in enumerate(ACTIONS)} | {None: NO_ACTION}


class UsersSimulator(Simulator):
    """Stands for any object with a `name`, `fit(history)` and `sample(history, days, ...)`."""

    own: Any

    def fit(self, history: History) -> Self:
        """Fit the user's object, whose `fit` may return a fitted copy or change it in place."""
        fitted = self.own.fit(history)
        return self.model_copy(update={"own": fitted}) if hasattr(fitted, "sample") else self

    def draw(self, history: History, days: int, paths: int, seed: int) -> Iterator[Paths]:
        """Yield the paths that the user's `sample` returns, after checking them."""
        frame = self.own.sample(history, days=days, paths=paths, seed=seed)
        return checked_paths(self.name, pl.DataFrame(frame), history, days, paths)


def as_simulator(model: Any) -> Simulator:
    """Return the model itself if it is one of GitEvolve's, and otherwise a stand-in for it."""
    if isinstance(model, type):
        raise TypeError(f"{model.__name__} is a class. Pass an instance: {model.__name__}().")
    if lacking := [part for part in ("name", "fit", "sample") if not hasattr(model, part)]:
        raise TypeError(f"{model!r:.60} is no simulator: it has no {' and no '.join(lacking)}.")
    ours = getattr(type(model), "sample", None) is Simulator.sample
    return model if ours else UsersSimulator(name=model.name, own=model)


def checked_paths(
    name: str, frame: pl.DataFrame, history: History, days: int, paths: int
) -> Iterator[Paths]:
    """Yield a frame's events as parts of paths, or say which row is no part of the window."""
    if frame.is_empty():
        return
    if lacking := [column for column in COLUMNS if column not in frame.columns]:
        raise InvalidPaths(
            f"The paths of {name} have no {' and no '.join(lacking)} column "
            f"(found: {', '.join(frame.columns)}). They need {', '.join(COLUMNS)}."
        )
    if frame.schema["created_at"] not in (pl.Datetime, pl.Date):
        raise InvalidPaths(
            f"In the paths of {name}, created_at is {frame.schema['created_at']}. "
            "Make it a datetime; one with no time zone is in UTC."
        )
    names, end = history.repos["repo"].str.to_lowercase(), history.origin + days * DAY_SECONDS
    repo, kind = pl.col("repo").cast(pl.String), pl.col("type").cast(pl.String)
    path, time = pl.col("path").cast(pl.Float64, strict=False), pl.col("created_at").dt.epoch("s")
    action = pl.col("action") if "action" in frame.columns else pl.repeat(None, pl.len())
    numbered = frame.select(
        repo=repo.str.to_lowercase().cast(pl.Enum(names), strict=False).to_physical(),
        path=pl.when(path.is_between(0, paths - 1) & (path % 1 == 0)).then(path),
        type=kind.str.strip_suffix("Event").replace_strict(_TYPE_NUMBERS, default=None),
        group=UNKNOWN_GROUP,
        created_at=pl.when(time.is_between(history.origin, end - 1)).then(time),
        action=action.cast(pl.String)
        .str.to_lowercase()
        .replace_strict(_ACTION_NUMBERS, default=OTHER),
    ).cast(pl.Int64)
    rules = {
        "repo": "one of the history's repositories",
        "path": f"a whole number from 0 to {paths - 1}",
        "type": f"one of {', '.join(_TYPE_NUMBERS)}",
        "created_at": f"in the {days} days from {history.end:%Y-%m-%d}",
    }
    for column, rule in rules.items():
        if len(bad := frame[column].filter(numbered[column].is_null())):
            raise InvalidPaths(f"The paths of {name} have the {column} {bad[0]}, not {rule}.")
    events = Paths(*(column.to_numpy() for column in numbered)).in_order()
    cuts = np.flatnonzero(np.diff(events.repo // (PATHS_A_PART // paths))) + 1
    yield from map(events.take, np.split(np.arange(len(events.repo)), cuts))
