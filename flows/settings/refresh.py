"""The settings of `refresh`."""

from datetime import date
from typing import Literal

from pydantic import Field

from flows.settings import popularity
from flows.settings.backfill import ARCHIVE, ArchiveSource, BackfillSettings
from flows.settings.simulate import SimulateSettings, SimulatorSettings
from models.registry import DEFAULT_MODEL, ModelName


class RefreshSettings(SimulatorSettings):
    """What to bring in, and the settings of the two forecasts."""

    data: Literal["archive", "api"] = Field(
        default="api",
        description="Where new events come from: GH Archive, or the GitHub API for a saved cohort.",
    )
    until: date | None = Field(
        default=None,
        description="The last day to bring in. By default the last whole month (archive) or day "
        "(API) before the time that the run was scheduled for.",
    )
    source: ArchiveSource = Field(
        default=ARCHIVE, description=BackfillSettings.model_fields["source"].description
    )
    model: ModelName = Field(
        default=DEFAULT_MODEL, description=SimulateSettings.model_fields["model"].description
    )
    popularity_model: list[popularity.ModelName] = Field(
        default=popularity.PopularitySettings.model_fields["model"].default,
        description="The models of stars and forks to run, beside their baselines.",
    )
