"""GitEvolve in Python: load a history, fit a simulator, sample its futures and score them.

These calls need no server, print nothing, and change no global setting.
"""

from importlib.metadata import version as _version
from typing import TYPE_CHECKING, Any

from gitevolve import shadowing as _shadowing  # It has to come first.
from gitevolve.forecasting import backtest, forecast, forecast_actions, load_model
from gitevolve.history import load_history
from models.errors import InvalidPaths, NotEnoughData, NotFitted
from models.evaluation.baselines import OwnRate, Replay, Resample, Silence
from models.history.history import History
from models.paper.simulator import Paper
from models.simulator.count_first import CountFirst
from storage.errors import InputError

if TYPE_CHECKING:
    from tasks.popularity.frames import forecast_popularity

__version__ = _version("gitevolve")
__all__ = [
    "CountFirst",
    "History",
    "InputError",
    "InvalidPaths",
    "NotEnoughData",
    "NotFitted",
    "OwnRate",
    "Paper",
    "Replay",
    "Resample",
    "Silence",
    "backtest",
    "forecast",
    "forecast_actions",
    "forecast_popularity",
    "load_history",
    "load_model",
]


def __getattr__(name: str) -> Any:
    """Import `forecast_popularity` on first use, since it brings torch with it."""
    if name != "forecast_popularity":
        raise AttributeError(f"module 'gitevolve' has no attribute {name!r}")
    _shadowing.refuse_shadowed("tasks")
    from tasks.popularity.frames import forecast_popularity

    return forecast_popularity
