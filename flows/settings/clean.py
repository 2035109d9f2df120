"""The settings of `gitevolve clean`."""

from pydantic import Field

from flows.settings.base import WorkspaceSettings


class CleanSettings(WorkspaceSettings):
    """The settings of `clean`."""

    older_than: float = Field(
        default=14,
        ge=0,
        allow_inf_nan=False,
        description="Remove results that no run has used for this many days; 0 removes all.",
    )
