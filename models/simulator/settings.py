"""Settings for training the simulator."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Device = Literal["auto", "cpu", "cuda"]


class TrainingSettings(BaseModel):
    """How the LSTM is trained, and where."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    epochs: int = Field(default=12, ge=1, le=1000, description="The most epochs to train for.")
    patience: int = Field(
        default=4, ge=1, description="Stop after this many epochs without a better validation loss."
    )
    width: int = Field(
        default=64, ge=4, le=1024, description="Units in the LSTM and in each hidden layer."
    )
    device: Device = Field(
        default="auto",
        description="Where to train. auto takes the CPU, since the GPU has not been tested.",
    )
