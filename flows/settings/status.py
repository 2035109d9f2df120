"""The settings of `gitevolve status`."""

from pydantic import Field

from flows.settings.base import WorkspaceSettings


class StatusSettings(WorkspaceSettings):
    """How much of the store's state to show."""

    rows: int = Field(
        default=30,
        ge=1,
        description="The most sources (the largest) and gaps (the latest) to list.",
    )
