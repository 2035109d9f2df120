"""The settings of `simulate` and `evaluate`."""

from datetime import date
from pathlib import Path

from pydantic import Field

from flows.settings.base import ModelRunSettings
from models.counts.settings import CountSettings
from models.paper.settings import PaperSettings
from models.registry import DEFAULT_MODEL, SIMULATORS, ModelName
from models.repos.settings import GraphSettings
from models.simulator.interface import Request, Simulator
from models.simulator.settings import TrainingSettings
from models.users.settings import GroupSettings


class ForecastSettings(Request, ModelRunSettings):
    """What every command that runs a simulator can be told."""

    graph: GraphSettings = Field(
        default=GraphSettings(), description="How repositories are embedded."
    )
    training: TrainingSettings = Field(
        default=TrainingSettings(), description="How the simulator is trained."
    )
    paper: PaperSettings = Field(
        default=PaperSettings(), description="The model `paper`. The defaults are as published."
    )


class SimulatorSettings(CountSettings, ForecastSettings):
    """The settings from which a command sets up any of the simulators."""

    groups: GroupSettings = Field(default=GroupSettings(), description="How users are grouped.")

    def simulator(self, name: str) -> Simulator:
        """Return the simulator with this name, set up with those of these settings that it has."""
        return SIMULATORS[name].from_settings(self)


class SimulateSettings(SimulatorSettings):
    """What `simulate` can be told."""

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
    """What `evaluate` can be told."""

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
    score: Path | None = Field(
        default=None,
        description="A table of paths made elsewhere, to score as well. Without --origin, it sets "
        "the windows.",
    )
