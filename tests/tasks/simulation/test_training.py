from inspect import unwrap

import numpy as np

from models.simulator.interface import Simulator
from models.simulator.paths import Paths
from tasks.runtime.result import Result
from tasks.simulation import sampling, training
from tasks.simulation.files import load_paths
from tests.models.histories import events_of, history_of


class LastTime(Simulator):
    """A new model, whole: each repository pushes once, at the time of day of the last event."""

    name: str = "last-time"

    def learned_types(self):
        return {"second": np.ndarray}

    def fit(self, history):
        self._learned["second"] = history.time[-1:] % 86_400
        return self

    def draw(self, history, days, paths, seed):
        zero = np.zeros(1, int)
        yield Paths(zero, zero, zero, zero, history.origin + self.learned("second"))


def test_a_new_simulator_needs_no_stage_of_its_own(monkeypatch, tmp_path):
    history = history_of(events_of([("a/a", "Push", 3.25, "u")]), 10)
    for module in (training, sampling):
        monkeypatch.setattr(module, "load_history", lambda *_: history)
    (fitted := tmp_path / "fitted").mkdir()
    unwrap(training.fit_model)(fitted, LastTime(), None, None)
    unwrap(sampling.sample_window)(tmp_path, LastTime(), [Result.of(fitted)], None, None, 1, 1, 0)
    [part] = load_paths([Result.of(tmp_path)])
    assert part.time.tolist() == [history.origin + 6 * 3600]
