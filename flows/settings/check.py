"""The settings of `check`."""

from datetime import date
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from flows.settings.base import ModelRunSettings
from flows.settings.fetch import GitHubSettings
from storage.cohort import Cohort


class CheckSettings(ModelRunSettings, GitHubSettings):
    """What to check, how to find its repositories, and when to fail."""

    files: list[Path] = Field(
        default=[],
        description="Lock files, manifests, SBOMs, lists of repositories or project folders. "
        "With none, the store is read as it is, offline.",
    )
    lookup: bool = Field(
        default=False,
        description="Send deps.dev the names of packages whose repository is not found offline.",
    )
    fail_on: Literal["high", "medium"] | None = Field(
        default=None,
        description="Exit with 3 if a risk is this high or higher, or if data is stale or missing.",
    )
    config: Path | None = Field(
        default=None,
        description="A TOML file of corrected links and accepted risks. By default, the "
        "gitevolve.toml beside the files.",
    )
    origin: date | None = Field(
        default=None,
        description="Check as of the start of this day (UTC). By default, where the data ends.",
    )
    weights: Path | None = Field(
        default=None,
        description="A folder from `gitevolve pretrain --model risk`, to use in place of the "
        "shipped weights.",
    )
    lookup_url: str = Field(
        default="https://api.deps.dev",
        pattern=r"^https?://[\w\[]",
        description="The address that --lookup asks.",
    )

    @model_validator(mode="after")
    def _files_or_store(self) -> Self:
        if self.files and self.cohort != Cohort():
            raise ValueError(
                "Give either files or a choice of stored repositories, such as --repo or --owner. "
                "To check more repositories with a lock file, list them in a second file."
            )
        if self.lookup and not self.files:
            raise ValueError("--lookup needs a file or a folder, as in `check . --lookup`.")
        return self
