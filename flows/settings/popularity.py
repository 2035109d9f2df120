"""The settings of `gitevolve popularity`."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from flows.settings.base import ModelRunSettings
from storage.cohort import Cohort

ModelName = Literal["lstm", "paper-lstm", "arima", "last", "median5"]


class PopularityCohort(Cohort):
    """`top` picks the repositories to score. The others still serve for training."""

    top: int = Field(
        default=100,
        gt=0,
        le=2000,
        description="Score this many repositories, those with the most stars plus forks before "
        "the scored bins. `lstm` trains on the others too, and forecasts their future.",
    )

    @property
    def pool(self) -> Cohort:
        return Cohort(**self.model_dump(exclude={"top"}))


class PopularitySettings(ModelRunSettings):
    cohort: PopularityCohort = Field(
        default=PopularityCohort(), description="Which repositories. By default, all of them."
    )
    counts: Path | None = Field(
        default=None,
        description="A table of repo, day, and stars or forks or both, to read in place of the "
        "store.",
    )
    date_order: Literal["dmy", "mdy"] | None = Field(
        default=None, description="How to read a date such as 01/02/2024 in the table of counts."
    )
    steps: int = Field(default=3, ge=1, le=12, description="Bins of 10 days to forecast.")
    model: list[ModelName] = Field(
        default=["lstm", "paper-lstm", "arima"],
        description="Models to run. The two baselines always do.",
    )
    look_back: int = Field(default=8, ge=1, le=36, description="Bins that `paper-lstm` sees.")

    @field_validator("cohort", mode="before")
    @classmethod
    def _from_any_cohort(cls, cohort: Any) -> Any:
        if isinstance(cohort, Cohort | dict):
            return {name: value for name, value in dict(cohort).items() if value is not None}
        return cohort

    @model_validator(mode="after")
    def _counts_have_no_descriptions(self) -> Self:
        if self.counts and self.cohort.description is not None:
            raise ValueError(
                "a table of counts has no descriptions. Use --repo, --owner or --repos-file"
            )
        return self
