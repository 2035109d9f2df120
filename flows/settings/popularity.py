"""The settings of `gitevolve popularity`."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import Field, field_validator, model_validator

from flows.settings.base import ModelRunSettings
from models.popularity.horizons import DEFAULT_DAYS, FEWEST_DAYS, MOST_DAYS, MOST_STEPS
from models.popularity.registry import BIN_MODELS
from storage.cohort import Cohort

ModelName: TypeAlias = Literal[tuple(BIN_MODELS)]  # type: ignore[valid-type]


class PopularityCohort(Cohort):
    """A cohort whose `top` picks the repositories to score. The others are still forecast."""

    top: int = Field(
        default=100,
        gt=0,
        le=2000,
        description="Score this many repositories, those with the most stars plus forks before "
        "the scored bins. `lstm` forecasts the future of the others too.",
    )

    @property
    def pool(self) -> Cohort:
        """All the repositories to read."""
        return Cohort(**self.model_dump(exclude={"top"}))


class PopularitySettings(ModelRunSettings):
    """Which counts to read, how far ahead to forecast them, and with which models."""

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
    steps: int = Field(default=3, ge=1, le=MOST_STEPS, description="Bins of 10 days to forecast.")
    days: list[Annotated[int, Field(ge=FEWEST_DAYS, le=MOST_DAYS)]] = Field(
        default=list(DEFAULT_DAYS),
        max_length=12,
        description=f"Forecast the total over this many days, from {FEWEST_DAYS} to {MOST_DAYS}.",
    )
    model: list[ModelName] = Field(
        default=["lstm", "paper-lstm", "arima"],
        description="Models to run. The baselines always do.",
    )
    look_back: int = Field(default=8, ge=1, le=36, description="Bins that `paper-lstm` sees.")
    weights: Path | None = Field(
        default=None,
        description="A folder from `gitevolve pretrain`, for `lstm` to use in place of the shipped "
        "weights.",
    )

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
