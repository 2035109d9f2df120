"""The settings that every command, and every command that runs a model, has."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field

from storage.cohort import Cohort
from storage.workspace import WORKSPACE_VARIABLE, Workspace, default_root


class WorkspaceSettings(BaseModel):
    """For commands that run no tasks."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    workspace: Path = Field(
        default_factory=default_root,
        description=f"The folder with the store, cache and results. Also ${WORKSPACE_VARIABLE}.",
    )

    @property
    def space(self) -> Workspace:
        """The workspace, at an absolute path."""
        return Workspace(absolute(self.workspace))

    def with_paths(self, resolve: Callable[[Path], Path]) -> Self:
        """Return a copy with `resolve` applied to every path, however deeply nested."""
        return _map_paths(self, resolve)


class RunSettings(WorkspaceSettings):
    """The settings of every command that runs stages."""

    force: list[str] = Field(
        default=[], description="Stages to compute again although they are cached, or `all`."
    )
    workers: int | None = Field(
        default=None, ge=1, le=1024, description="Shards to run at once. By default, one a core."
    )
    cluster: str | None = Field(
        default=None,
        description="A Dask scheduler to send shards to, as tcp://HOST:PORT. Its workers must "
        "see the workspace at the same path.",
    )

    @property
    def shared(self) -> dict[str, Any]:
        """The settings to hand on to another command that runs as a part of this one."""
        return {name: getattr(self, name) for name in RunSettings.model_fields}


class ModelRunSettings(RunSettings):
    """The settings of every command that models a cohort and writes a folder of results."""

    cohort: Cohort = Field(
        default=Cohort(), description="Which repositories. A small store needs no choice."
    )
    seed: int = Field(
        default=0, ge=0, lt=2**32, description="The same data and seed give the same result."
    )
    out: Path | None = Field(
        default=None,
        description="The folder for the results. By default, a dated one in the workspace.",
    )


def absolute(path: Path) -> Path:
    """Return the path from the root, with `~` expanded and links left as they are."""
    return path.expanduser().absolute()


def _map_paths(value: Any, resolve: Callable[[Path], Path]) -> Any:
    match value:
        case Path():
            return resolve(value)
        case list() | tuple():
            return type(value)(_map_paths(item, resolve) for item in value)
        case BaseModel():
            mapped = {name: _map_paths(item, resolve) for name, item in value}
            changed = {name: item for name, item in mapped.items() if item != getattr(value, name)}
            return value.model_copy(update=changed)
    return value
