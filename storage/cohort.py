"""Which repositories a command is about."""

import re
from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from storage.atomic import replacing
from storage.errors import InputError
from storage.workspace import Workspace


class Cohort(BaseModel):
    """Names, owners and lists add up; description, top and sample then narrow, in that order."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    repo: list[str] = Field(default=[], description="A repository, as owner/name or its URL.")
    owner: list[str] = Field(default=[], description="Every repository of this account.")
    repos_file: Path | None = Field(default=None, description="A file that lists repositories.")
    description: str | None = Field(
        default=None, description="Repositories whose description matches this regular expression."
    )
    top: int | None = Field(
        default=None, gt=0, description="This many repositories, those with the most events."
    )
    sample: int | None = Field(
        default=None, gt=0, description="This many repositories, drawn at random with the seed."
    )
    saved: str | None = Field(default=None, description="The name of a cohort saved by fetch.")


def cohort_path(workspace: Workspace, name: str) -> Path:
    """Return the file of a saved cohort, refusing a name that could not be a file's."""
    if not re.fullmatch(r"\w[\w.-]{0,99}", name):
        raise InputError(
            f"{name!r} cannot name a cohort. Use up to 100 letters, digits, dots and dashes."
        )
    return workspace.cohorts / f"{name}.txt"


def save_cohort(workspace: Workspace, name: str, repos: Iterable[str]) -> Path:
    """Save repositories' names under a cohort's name, and return the file."""
    path = cohort_path(workspace, name)
    with replacing(path) as draft:
        draft.write_text("".join(f"{repo}\n" for repo in sorted(set(repos))), encoding="utf-8")
    return path


def saved_cohorts(workspace: Workspace) -> list[str]:
    """Return the names of the workspace's saved cohorts."""
    return sorted(file.stem for file in workspace.cohorts.glob("[!.]*.txt"))


def load_cohort(workspace: Workspace, name: str) -> list[str]:
    """Return the repositories of a saved cohort."""
    path = cohort_path(workspace, name)
    if not path.exists():
        known = ", ".join(saved_cohorts(workspace))
        raise InputError(
            f"No cohort is saved as {name!r} (saved: {known or 'none'}). "
            "`gitevolve fetch` saves one."
        )
    return path.read_text(encoding="utf-8").split()
