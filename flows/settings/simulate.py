"""The settings of `simulate` and `evaluate`."""

from datetime import date

from pydantic import Field

from flows.settings.base import ModelRunSettings
from models.evaluation.names import DEFAULT_MODEL, ModelName
from models.history.vocabulary import MAX_HORIZON_DAYS
from models.paper.settings import PaperSettings
from models.repos.settings import GraphSettings
from models.simulator.settings import TrainingSettings
from models.users.settings import GroupSettings


class ForecastSettings(ModelRunSettings):
    days: int = Field(
        default=16, ge=1, le=MAX_HORIZON_DAYS, description="How many days a forecast covers."
    )
    paths: int = Field(
        default=100, ge=1, le=1000, description="Futures to sample for each repository."
    )
    graph: GraphSettings = Field(
        default=GraphSettings(), description="How repositories are embedded."
    )
    training: TrainingSettings = Field(
        default=TrainingSettings(), description="How the simulator is trained."
    )
    paper: PaperSettings = Field(
        default=PaperSettings(), description="The model `paper`. The defaults are as published."
    )


class SimulatorSettings(ForecastSettings):
    groups: GroupSettings = Field(default=GroupSettings(), description="How users are grouped.")


class SimulateSettings(SimulatorSettings):
    origin: date | None = Field(
        default=None,
        description="The first day to forecast (UTC). By default, the day after the data ends.",
    )
    trained_before: date | None = Field(
        default=None,
        description="Use the model trained at this earlier origin, rather than training anew.",
    )
    model: ModelName = Field(default=DEFAULT_MODEL, description="A simulator, or a baseline.")


class EvaluateSettings(SimulatorSettings):
    origin: date | None = Field(
        default=None,
        description="The first day to score (UTC). By default the windows end with the data.",
    )
    windows: int = Field(default=12, ge=1, le=500, description="Consecutive windows to score.")
    model: list[ModelName] = Field(
        default=[DEFAULT_MODEL],
        min_length=1,
        description="A model whose paths to keep. The baselines are always scored.",
    )
