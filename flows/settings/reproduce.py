"""The settings of `reproduce`. The defaults are the paper's dates."""

from datetime import date
from typing import Self, get_args

from pydantic import Field, model_validator

from flows.settings.simulate import ForecastSettings
from models.paper.variants import Row


class ReproduceSettings(ForecastSettings):
    """What `reproduce` can be told."""

    since: date = Field(default=date(2015, 1, 1), description="The first day to train on (UTC).")
    origin: date = Field(default=date(2017, 8, 16), description="The first day to test (UTC).")
    model: list[Row] = Field(
        default=list(get_args(Row)),
        description="The rows to run. paper and the untrained ones always do.",
    )

    @model_validator(mode="after")
    def _training_comes_first(self) -> Self:
        if self.since >= self.origin:
            raise ValueError("--since must be before --origin")
        return self
