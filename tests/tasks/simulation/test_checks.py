from inspect import unwrap

import pytest

from storage.cohort import Cohort
from storage.errors import InputError
from storage.store.store import Store
from storage.workspace import Workspace
from tasks.simulation import checks
from tasks.simulation.files import load_notes
from tests.models.histories import history_of, poisson_events
from tests.storage.store.batches import batch, covers, day, event


def checked(monkeypatch, tmp_path, history, days, paths):
    monkeypatch.setattr(checks, "load_history", lambda *_: history)
    unwrap(checks.check_history)(tmp_path, None, None, days, paths)
    return " ".join(load_notes(tmp_path))


def test_a_type_forecast_from_old_data_is_named(monkeypatch, tmp_path):
    history = history_of(poisson_events([2], 90), 90, {"Push": [(0, 90)], "Watch": [(0, 40)]})
    assert "older rates (1 of 1 repositories): Watch." in checked(
        monkeypatch, tmp_path, history, 16, 100
    )


def test_a_repository_too_busy_for_memory_is_refused_even_after_a_gap(monkeypatch, tmp_path):
    history = history_of(poisson_events([1, 300], 20, types=["Push"]), 30, {"Push": [(0, 20)]})
    assert "2 repositories" in checked(monkeypatch, tmp_path, history, 90, 500)
    with pytest.raises(InputError, match="o/r001 would hold"):
        checked(monkeypatch, tmp_path, history, 90, 1000)


def test_a_request_that_is_far_too_large_is_refused_from_the_last_days_alone(monkeypatch, tmp_path):
    events = [event("o/busy", 30 + n / 300) for n in range(9000)] + [event("o/calm", 1)]
    (store := Store(Workspace(tmp_path))).add(batch("api", "api", events, [covers(0, 60)]))
    monkeypatch.delattr(Store, "select")
    request = (store, Cohort(), day(60), day(60))
    checks.refuse_large_request(*request, days=90, paths=500, seed=0)
    with pytest.raises(InputError, match="o/busy would hold about 27,000,000 events"):
        checks.refuse_large_request(*request, days=90, paths=1000, seed=0)
