"""The names of the models and metrics that users see."""

from typing import Literal

ModelName = Literal["count-first", "paper", "silence", "replay", "resample", "own-rate"]

DEFAULT_MODEL: ModelName = "count-first"
PAPER: ModelName = "paper"
BASELINES = ("silence", "replay", "resample", "own-rate")
LOSSES = ("count_mae", "count_crps", "type_crps", "daily_crps", "quiet_brier")
