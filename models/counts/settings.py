"""The count head's settings, which commands read without importing torch."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from models.pretrained.weights import WeightsFiles

WEIGHTS = "counts"
PRETRAINING_EPOCHS = 40

CountHead = Literal["adapted", "pretrained", "scratch"]


class CountSettings(BaseModel):
    """Where the count head starts from, and whether it learns from the cohort."""

    count_head: CountHead = Field(
        default="adapted",
        description="adapted trains the pretrained count head on the cohort, as far as its size "
        "warrants. pretrained leaves it as it is, and scratch trains one from nothing.",
    )
    weights: Path | None = Field(
        default=None,
        description="A folder that `gitevolve pretrain` wrote. By default, the shipped weights.",
    )

    def count_weights(self) -> WeightsFiles:
        """Locate the pretrained weights."""
        return WeightsFiles.find(WEIGHTS, self.weights)
