"""The settings of `fetch` and `profiles fetch`."""

import os
from datetime import UTC, datetime
from typing import Literal

from pydantic import Field, field_validator

from flows.settings.base import RunSettings
from storage.cohort import Cohort
from storage.errors import InputError
from storage.github.address import check_address
from storage.github.period import start_of

FetchedType = Literal["issues", "comments", "review-comments", "forks", "stars", "pushes"]


class GitHubSettings(RunSettings):
    """How to reach GitHub's API.

    The token is no setting, since Prefect keeps and shows a run's parameters.
    """

    cohort: Cohort = Field(default=Cohort(), description="Which repositories.")
    api_url: str | None = Field(
        default_factory=lambda: os.environ.get("GITHUB_API_URL") or None,
        validate_default=True,
        description="The API's address, such as https://HOST/api/v3 for GitHub Enterprise. Also "
        "$GITHUB_API_URL. By default the one last used in the workspace, or else GitHub's own.",
    )
    token_secret: str | None = Field(
        default=None,
        pattern=r"^[a-z0-9-]+$",
        description="The name of a Prefect secret that holds the token. By default $GITHUB_TOKEN, "
        "then $GH_TOKEN, then the secret `github-token`.",
    )

    @field_validator("api_url")
    @classmethod
    def _usable_address(cls, address: str | None) -> str | None:
        # Not turned into a ValueError, whose report would quote an address that holds a token.
        return address and check_address(address)


class FetchSettings(GitHubSettings):
    """The settings of `fetch`."""

    since: str = Field(
        default="2y", description="How far back: a date, or a span such as 90d, 12w, 6m or 2y."
    )
    type: list[FetchedType] = Field(
        default=[],
        description="Fetch only this; repeat it for more. `issues` includes pull requests, and "
        "`pushes` includes branches. By default, everything.",
    )
    search: str | None = Field(
        default=None,
        description="Also the repositories whose name or description matches this GitHub search.",
    )
    save_as: str | None = Field(
        default=None,
        description="Save the repositories as this cohort. By default they join `fetched`.",
    )

    @field_validator("since")
    @classmethod
    def _readable_since(cls, since: str) -> str:
        try:
            start_of(since, datetime.now(UTC))
        except InputError as error:
            raise ValueError(str(error)) from None
        return since


class FetchProfilesSettings(GitHubSettings):
    """The settings of `profiles fetch`."""

    users: int | None = Field(
        default=None, gt=0, description="Only this many users, the most active. By default, all."
    )
