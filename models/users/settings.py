"""Settings for grouping users."""

from pydantic import BaseModel, ConfigDict, Field


class GroupSettings(BaseModel):
    """How users are grouped."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    count: int = Field(default=100, ge=1, le=1000, description="User groups; fewer on small data.")
    behaviour: bool = Field(
        default=True, description="Group users by what they do, as well as by their profiles."
    )

    def by_behaviour(self, profiled_share: float) -> bool:
        """Tell whether behaviour counts, given the share of the users with a follower count."""
        return self.behaviour
