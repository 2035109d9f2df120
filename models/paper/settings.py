"""Settings for the paper's model. The defaults are the paper's."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class NetworkSettings(BaseModel):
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
    def network(self) -> NetworkSettings:
        """What training depends on, so that the other settings leave it cached."""
        return NetworkSettings(**self.model_dump(include=set(NetworkSettings.model_fields)))
