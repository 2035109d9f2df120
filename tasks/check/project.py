"""The task that reads a project's dependencies and links them to repositories."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from prefect import task
from prefect.cache_policies import NO_CACHE

from storage.dependencies.config import Config, spellings
from storage.dependencies.files import read_dependencies
from storage.dependencies.links import Link, link_dependencies
from storage.git.remote import Remote
from storage.names import some_names
from storage.workspace import Workspace


@dataclass(frozen=True)
class Project:
    """The dependencies of the files that were given. It is empty when the store is checked."""

    links: list[Link] = field(default_factory=list)
    files: dict[Path, str] = field(default_factory=dict)  # each with its short name
    notes: list[str] = field(default_factory=list)

    @property
    def repositories(self) -> list[Remote]:
        """Each repository of the dependencies, once."""
        return list(dict.fromkeys(link.repository for link in self.links if link.repository))


@task(task_run_name="link dependencies", cache_policy=NO_CACHE)
def read_project(
    workspace: Workspace, paths: list[Path], config: Config, lookup_url: str | None
) -> Project:
    """Return the linked dependencies. It is never cached, as it reads what is installed now."""
    declared = read_dependencies(paths)
    links = link_dependencies(declared.dependencies, config, workspace, lookup_url)
    top = os.path.commonpath([path if path.is_dir() else path.parent for path in paths])
    known = {key for dependency in declared.dependencies for key in spellings(dependency)}
    unused = sorted(config.links.keys() - known)
    notes = [f"These corrected links match no dependency: {some_names(unused)}."] if unused else []
    files = {file: file.relative_to(top).as_posix() for file in declared.files}
    return Project(links, files, declared.notes + notes)
