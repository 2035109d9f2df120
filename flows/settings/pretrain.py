"""The settings of `gitevolve pretrain`."""

from datetime import date
from pathlib import Path
from typing import Literal

from pydantic import Field

from flows.settings.base import ModelRunSettings
from models.counts.settings import PRETRAINING_EPOCHS
from models.simulator.settings import Device


class PretrainSettings(ModelRunSettings):
    """What to train on, and which models' weights to write."""

    data: list[Path] = Field(
        default=[],
        description="A table of daily counts, or a corpus folder. With none, the store is used.",
    )
    store: bool = Field(default=False, description="Train on the store's cohort as well as --data.")
    leave_out: list[Path] = Field(
        default=[], description="A file that lists repositories not to train on, from any source."
    )
    before: date | None = Field(default=None, description="Train on nothing from this day on.")
    model: list[Literal["counts", "popularity", "risk"]] = Field(
        default=["counts"], min_length=1, description="A model whose weights to write."
    )
    epochs: int = Field(
        default=PRETRAINING_EPOCHS, ge=1, le=1000, description="How long the count head trains."
    )
    device: Device = Field(default="auto", description="Where the count head trains.")
