"""Settings for grouping users."""

from pydantic import BaseModel, ConfigDict, Field


class GroupSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    count: int = Field(default=100, ge=1, le=1000, description="User groups; fewer on small data.")
    behaviour: bool = Field(
        default=True, description="Group users by what they do, as well as by their profiles."
    )
