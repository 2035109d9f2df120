"""Settings for the paper's model. The defaults are the paper's."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from models.users.settings import GroupSettings

BOTS_AND_UNKNOWN = 2


class ProfilesWhereKnown(GroupSettings):
    """Groups by profile alone if half the users have one. Otherwise nearly all would be alike."""

    def by_behaviour(self, profiled_share: float) -> bool:
        """Return whether too few users have a profile to group them by it."""
        return profiled_share < 0.5


class NetworkSettings(BaseModel):
    """The sizes of the paper's network, and how it is trained."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    epochs: int = Field(
        default=150, ge=1, le=1000, description="Epochs to train for; the best one is kept."
    )
    steps: int | None = Field(
        default=None, ge=1, description="The most batches in an epoch. By default, all the data."
    )
    batch: int = Field(default=256, ge=1, le=4096, description="Targets in a batch.")
    window: int = Field(default=20, ge=1, le=200, description="Tokens that a prediction reads.")
    first_lstm: int = Field(default=250, ge=1, le=1024, description="Units in the first LSTM.")
    second_lstm: int = Field(default=150, ge=1, le=1024, description="Units in the second LSTM.")
    validation_days: int = Field(
        default=15,
        ge=1,
        le=180,
        description="The last days before the origin, which choose the epoch; at most a fifth of "
        "the history.",
    )
    bfloat16: bool = Field(
        default=False, description="Train the LSTMs in bfloat16: faster where the hardware has it."
    )


class PaperSettings(NetworkSettings):
    """All the settings of the paper's model."""

    groups: int = Field(
        default=100, ge=3, le=1000, description="User groups, two of them for bots and unknowns."
    )
    grouping: Literal["auto", "profile", "behaviour"] = Field(
        default="auto",
        description="Group users by their profiles, as the paper does, or by behaviour too. "
        "auto takes profiles alone if half the users have a follower count.",
    )
    embedding: int = Field(
        default=256, ge=2, le=1024, description="Numbers in a repository's embedding."
    )
    most_events: int = Field(
        default=2000, ge=1, le=10_000, description="The most tokens to decode for one repository."
    )

    @property
    def group_settings(self) -> GroupSettings:
        """How the paper's model groups users."""
        kind = ProfilesWhereKnown if self.grouping == "auto" else GroupSettings
        return kind(count=self.groups - BOTS_AND_UNKNOWN, behaviour=self.grouping != "profile")

    @property
    def network(self) -> NetworkSettings:
        """The settings of the network and its training alone."""
        return NetworkSettings(**self.model_dump(include=set(NetworkSettings.model_fields)))
