"""GitEvolve in Python: load a history, fit a simulator, sample its futures and score them.

These calls need no server, print nothing, and change no global setting.
"""

from importlib.metadata import version as _version

from gitevolve import shadowing as _shadowing  # noqa: F401  # It has to come first.
from gitevolve.forecasting import backtest, forecast, load_model
from gitevolve.history import load_history
from models.errors import InvalidPaths, NotEnoughData, NotFitted
from models.evaluation.baselines import OwnRate, Replay, Resample, Silence
from models.history.history import History
from models.paper.simulator import Paper
from models.simulator.count_first import CountFirst
from storage.errors import InputError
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
    "forecast_popularity",
    "load_history",
    "load_model",
]
