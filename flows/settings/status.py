"""The settings of `gitevolve status`."""

from pydantic import Field

from flows.settings.base import WorkspaceSettings


class StatusSettings(WorkspaceSettings):
    rows: int = Field(
        default=30, ge=1, description="The most sources and gaps to list. The largest are kept."
    )
