"""Loads a cohort's history from a workspace."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any

from models.history.history import History
from storage.cohort import Cohort
from storage.days import midnight
from storage.errors import InputError
from storage.store.store import Store
from storage.workspace import Workspace

Day = str | date


@dataclass(frozen=True, repr=False)
class _StoredHistory(History):
    """A history that asks the store again for an earlier origin, as `evaluate` does.

    Cutting the events would not do: the cohort, its facts and its gaps would know of later data.
    """

    select: Callable[[datetime, datetime], History] = field(kw_only=True)

    def as_of(self, origins: Sequence[datetime]) -> Iterator[History]:
        return (self.select(origin, origins[0]) for origin in origins)


def load_history(
    workspace: str | Path = "gitevolve-workspace",
    *,
    before: Day | None = None,
    seed: int = 0,
    **cohort: Any,
) -> History:
    """Return all that a workspace knows of some repositories before a day.

    Args:
        workspace: A folder that `gitevolve ingest`, `fetch` or `backfill` has filled.
        before: The first day to leave out, in UTC. By default, the day after the data ends.
        seed: Chooses the repositories of a `sample`.
        cohort: Any of repo, owner, repos_file, description, top, sample and saved, as the
            commands take them.
    """
    for name in ("repo", "owner"):
        if isinstance(cohort.get(name), str):
            cohort[name] = [cohort[name]]
    if cohort.get("repos_file"):
        cohort["repos_file"] = Path(cohort["repos_file"]).expanduser().absolute()
    store, chosen = Store(Workspace(Path(workspace).expanduser().absolute())), Cohort(**cohort)

    def select(origin: datetime, chosen_before: datetime) -> History:
        found = store.select(chosen, origin, chosen_before=chosen_before, seed=seed)
        return History.of(found.repos, found.events, found.coverage, origin, found.users)

    end = store.end(chosen, seed)
    origin = end if before is None else start_of(before)
    if origin > end:
        raise InputError(
            f"The data ends on {end - timedelta(1):%Y-%m-%d}. Give before='{end:%Y-%m-%d}' or "
            "earlier, or add data."
        )
    history = select(origin, origin)
    return _StoredHistory(*(getattr(history, f.name) for f in fields(history)), select=select)


def start_of(day: Day) -> datetime:
    """Return the midnight, in UTC, at which a day begins. A later time of day is refused."""
    moment = datetime.fromisoformat(day) if isinstance(day, str) else day
    start = midnight(moment)
    if isinstance(moment, datetime) and moment.replace(tzinfo=moment.tzinfo or UTC) != start:
        raise ValueError(f"{day} is not a midnight in UTC. Give a day, such as {start:%Y-%m-%d}.")
    return start
