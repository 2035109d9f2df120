"""What every simulator can do: learn from a history, sample futures, and be saved."""

import json
from abc import abstractmethod
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import polars as pl
from pydantic import BaseModel, ConfigDict, Field, PrivateAttr

from models import saving
from models.errors import NotFitted
from models.history.history import History
from models.history.vocabulary import MAX_HORIZON_DAYS
from models.repos.settings import GraphSettings
from models.simulator.paths import Paths
from models.users.settings import GroupSettings

if TYPE_CHECKING:
    from models.repos.embeddings import RepoEmbeddings
    from models.users.groups import UserGroups

SETTINGS_FILE = "simulator.json"


class Request(BaseModel):
    """What is asked of a simulator, within the limits that all of them have."""

    days: int = Field(
        default=16, ge=1, le=MAX_HORIZON_DAYS, description="How many days a forecast covers."
    )
    paths: int = Field(
        default=100, ge=1, le=1000, description="Futures to sample for each repository."
    )


class Simulator(BaseModel):
    """A model of repositories' events. Its fields are its settings.

    A subclass gives `name` a default and writes `draw`. If it learns, its `fit` puts each part
    that it learned into `_learned`, and `learned_types` says of what type each part is. Commands
    import every simulator, so a subclass imports torch inside its methods.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str = ""
    distinct: ClassVar[int | None] = None  # how many of its paths can differ, if not all
    _learned: dict[str, Any] = PrivateAttr(default_factory=dict)

    @classmethod
    def default_name(cls) -> str:
        """Return the name by which commands and saved models know this class."""
        return str(cls.model_fields["name"].default)

    @classmethod
    def from_settings(cls, settings: Any) -> Self:
        """Make a simulator from those of a command's settings that are named as its fields are."""
        return cls(**{name: value for name, value in settings if name in cls.model_fields})

    def fit(self, history: History) -> Self:
        """Learn from a history, and return this simulator."""
        return self

    @abstractmethod
    def draw(self, history: History, days: int, paths: int, seed: int) -> Iterator[Paths]:
        """Yield the paths in parts that fit in memory, each in order and of whole repositories."""

    def sample(
        self, history: History, days: int = 16, paths: int = 100, seed: int = 0
    ) -> pl.DataFrame:
        """Return futures of the `days` after a history, with a row for each event.

        The columns are repo, path, type, group, created_at and action. A path with no row is empty.
        """
        Request(days=days, paths=paths)
        return Paths.joined(self.draw(history, days, paths, seed)).to_frame(history.repos["repo"])

    def caveats(self, losses: pl.DataFrame, days: int) -> list[str]:
        """Return what a reader of a backtest with these losses must be told of this simulator."""
        return []

    def learned_types(self) -> dict[str, type]:
        """Return the type of each part that `fit` learns."""
        return {}

    def learned(self, part: str) -> Any:
        """Return one part of what was learned."""
        if part not in self._learned:
            raise NotFitted(f"{self.name} has not been fitted. Call its fit(history) first.")
        return self._learned[part]

    def save(self, folder: str | Path) -> None:
        """Write the settings and all that was learned into a folder, as plain weights and JSON."""
        parts, folder = {part: self.learned(part) for part in self.learned_types()}, Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        # The settings go first and come back last, so that a save cut short cannot be loaded.
        (folder / SETTINGS_FILE).unlink(missing_ok=True)
        for part, value in parts.items():
            saving.save(value, folder / part)
        record = {"model": self.default_name(), "version": version("gitevolve")}
        text = json.dumps(record | {"settings": self.model_dump(mode="json")}, indent=2)
        (folder / SETTINGS_FILE).write_text(text + "\n")

    def restored(self, *folders: Path) -> Self:
        """Return a copy that has the learned parts which were saved in any of the folders."""
        copy = self.model_copy()
        copy._learned = {
            part: saving.load(kind, folder / part)
            for part, kind in self.learned_types().items()
            for folder in folders
            if (folder / f"{part}.json").exists()
        }
        return copy


class NeuralSimulator(Simulator):
    """A simulator whose networks read user groups and repository embeddings."""

    seed: int = Field(default=0, ge=0, lt=2**32)

    @abstractmethod
    def input_settings(self) -> tuple[GroupSettings, GraphSettings]:
        """Return how users are grouped and how repositories are embedded."""

    @abstractmethod
    def _fit_networks(self, history: History) -> dict[str, Any]: ...

    def fit(self, history: History) -> Self:
        """Group users, embed repositories, train the networks, and return this simulator."""
        from models.repos.embeddings import fit_embeddings
        from models.seeding import one_thread
        from models.users.groups import fit_groups

        groups, graph = self.input_settings()
        with one_thread():
            self._learned = {
                "groups": fit_groups(history, groups, self.seed),
                "embeddings": fit_embeddings(history, graph, self.seed),
            }
            self._learned |= self._fit_networks(history)
        return self

    def learned_types(self) -> dict[str, type]:
        """Return the classes of the user groups and the embeddings, by name."""
        from models.repos.embeddings import RepoEmbeddings
        from models.users.groups import UserGroups

        return {"groups": UserGroups, "embeddings": RepoEmbeddings}

    def user_groups(self, history: History) -> pl.DataFrame:
        """Return the group of each user of a history: actor, group."""
        groups: UserGroups = self.learned("groups")
        return groups.to_frame(history)

    def embeddings(self, history: History) -> pl.DataFrame:
        """Return the embedding of each repository of a history: repo, embedding."""
        embeddings: RepoEmbeddings = self.learned("embeddings")
        return embeddings.to_frame(history)
