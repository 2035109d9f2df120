"""The popularity models by name. A new one is a module and an entry here.

Models are imported as they are built, so that torch or pmdarima is loaded only to be used.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from models.popularity.forecaster import Forecaster


@dataclass(frozen=True)
class Model:
    """How to build a model, and how it is run."""

    build: Callable[..., "Forecaster"]  # takes the steps, and `options` by name
    options: tuple[str, ...] = ()  # of seed, look_back, users and weights
    bins: bool = True  # whether it forecasts bins
    totals: bool = False  # whether it forecasts totals
    baseline: bool = False  # baselines always run
    top_only: bool = False  # whether it forecasts the future of the scored repositories alone
    sharded: bool = False  # whether it is slow enough, and free enough of others, to be split


def _lstm(steps: int, **options: Any) -> "Forecaster":
    from models.popularity.lstm.model import PretrainedLstm

    return PretrainedLstm(steps, **options)


def _paper_lstm(steps: int, **options: Any) -> "Forecaster":
    from models.popularity.paper.model import PaperLstm

    return PaperLstm(steps, **options)


def _arima(steps: int) -> "Forecaster":
    from models.popularity.arima import Arima

    return Arima(steps)


def _baseline(bins: int, median: bool) -> Callable[[int], "Forecaster"]:
    def build(steps: int) -> "Forecaster":
        from models.popularity.baselines import RecentLevel

        return RecentLevel(steps, bins, median)

    return build


MODELS = {
    "lstm": Model(_lstm, ("weights",), totals=True),
    "paper-lstm": Model(_paper_lstm, ("users", "seed", "look_back"), top_only=True),
    "arima": Model(_arima, top_only=True, sharded=True),
    "last": Model(_baseline(1, median=False), totals=True, baseline=True),
    "median5": Model(_baseline(5, median=True), totals=True, baseline=True),
    "year-mean": Model(_baseline(36, median=False), bins=False, totals=True, baseline=True),
}
BASELINES = [name for name, model in MODELS.items() if model.baseline]
BIN_MODELS = [name for name, model in MODELS.items() if model.bins]


def with_baselines(names: Iterable[str]) -> list[str]:
    """Return the models to run: these, once each, and then the baselines."""
    return list(dict.fromkeys([*names, *BASELINES]))
