"""Every simulator that the commands know. A new one is a module and a line in `SIMULATORS`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from models.evaluation.baselines import Baseline, OwnRate, Replay, Resample, Silence
from models.history.history import History
from models.paper.simulator import Paper
from models.simulator.count_first import CountFirst
from models.simulator.interface import Simulator
from models.simulator.paths import Paths

SIMULATORS: dict[str, type[Simulator]] = {
    kind.default_name(): kind
    for kind in (
        CountFirst,
        Paper,
        Silence,
        Replay,
        Resample,
        OwnRate,
    )
}

DEFAULT_MODEL = CountFirst.default_name()
PAPER = Paper.default_name()
_BASELINES = {name: kind() for name, kind in SIMULATORS.items() if issubclass(kind, Baseline)}
BASELINES = tuple(_BASELINES)

if TYPE_CHECKING:
    ModelName = str
else:
    ModelName = Literal[*SIMULATORS]


def distinct_paths(name: str, paths: int) -> int:
    """Return how many of a simulator's `paths` can differ from each other."""
    return (name in SIMULATORS and SIMULATORS[name].distinct) or paths


def baseline_paths(
    name: str, history: History, days: int, paths: int, seed: int
) -> Iterator[Paths]:
    """Draw the `distinct_paths` of the baseline with this name."""
    return _BASELINES[name].draw_distinct(history, days, paths, seed)
