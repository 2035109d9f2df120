import logging
import os
import random
import subprocess
import sys
import warnings
from datetime import timedelta

import numpy as np
import polars as pl
import pytest
import torch

import gitevolve
from models.registry import SIMULATORS
from storage.store.store import Store
from storage.workspace import Workspace
from tests.models.histories import history_of, poisson_events
from tests.storage.store.batches import batch, covers, day, event

TINY = {
    "count-first": {"training": {"epochs": 1, "width": 4}},
    "paper": {"epochs": 1, "steps": 2, "first_lstm": 4, "second_lstm": 4, "embedding": 4},
}


@pytest.fixture(scope="module")
def history(workspace):
    return gitevolve.load_history(workspace, before="2026-01-01")


class Fixed:
    """A user's simulator that gives one event, as changed by `columns`."""

    name = "fixed"

    def __init__(self, **columns):
        self.columns, self.seen = columns, []

    def fit(self, history):
        self.seen.append(history)

    def sample(self, history, days, paths, seed):
        self.seen.append(history)
        row = {"repo": history.repos["repo"][0], "path": 0, "type": "Push"}
        return pl.DataFrame([row | {"created_at": history.end} | self.columns])


def global_state():
    loggers = [logging.getLogger(name) for name in ("", "pytorch_lightning", "lightning_fabric")]
    return (
        [(logger.level, list(logger.handlers)) for logger in loggers],
        list(warnings.filters),
        (random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()),
        torch.get_num_threads(),
        os.environ.get("DGLBACKEND"),
    )


@pytest.mark.parametrize("name", SIMULATORS)
def test_a_saved_simulator_gives_the_same_paths_and_nothing_else_changes(
    name, history, tmp_path, capfd
):
    import models.training  # noqa: F401  # Lightning's own import sets up its loggers.

    before = global_state()
    model = SIMULATORS[name](**TINY.get(name, {})).fit(history)
    paths = model.sample(history, days=40, paths=3, seed=1)
    model.save(tmp_path / "first")
    loaded = gitevolve.load_model(tmp_path / "first")
    loaded.save(tmp_path / "second")
    assert loaded.sample(history, days=40, paths=3, seed=1).equals(paths)
    # So brief a training leaves the paper's network with no event to give.
    assert name in ("silence", "paper") or set(paths["path"]) == {0, 1, 2}
    assert paths["created_at"].is_between(history.end, history.end + timedelta(40), "left").all()
    for file in (tmp_path / "first").iterdir():
        assert file.suffix in (".json", ".npz", ".parquet")
        assert file.read_bytes() == (tmp_path / "second" / file.name).read_bytes()
    assert global_state() == before
    assert capfd.readouterr() == ("", "")


def test_a_model_that_was_not_fitted_says_so(history):
    with pytest.raises(gitevolve.NotFitted, match=r"Call its fit\(history\) first"):
        gitevolve.CountFirst().sample(history)


def test_the_history_has_the_events_that_were_ingested(history, workspace):
    ingested = pl.read_parquet(workspace.parent / "events.parquet")
    columns = ["repo", "created_at", "type"]
    expected = ingested.filter(pl.col("created_at") < history.end).select(columns)
    assert history.to_frame().select(columns).sort(columns).equals(expected.sort(columns))
    assert set(history.coverage()["end"]) == {history.end}


def test_a_copy_of_a_baseline_gets_that_baselines_scores(history):
    class Copy:
        name = "copy"
        fit = gitevolve.OwnRate().fit

        def sample(self, history, **request):
            raise AssertionError("`fit` returned what to sample from")

    class Shuffled(Copy):
        def fit(self, history):
            return None

        def sample(self, history, **request):
            paths = gitevolve.OwnRate().sample(history, **request).sample(fraction=1, shuffle=True)
            naive = pl.col("created_at").dt.replace_time_zone(None)
            return paths.with_columns(naive, pl.col("repo").str.to_uppercase()).to_pandas()

    for model in (Copy(), Shuffled()):
        scores = gitevolve.backtest(history, [model], windows=2, paths=20)
        copy, own = (scores.filter(model=name).drop("model") for name in ("copy", "own-rate"))
        assert copy.equals(own)


def test_a_backtest_chooses_its_cohort_before_the_first_window(tmp_path):
    early = [event("o/early", n) for n in range(60)]
    late = [event("o/late", 30 + n / 10) for n in range(300)]
    Store(Workspace(tmp_path)).add(batch("api", "api", [*early, *late], [covers(0, 60)]))
    history, spy = gitevolve.load_history(tmp_path, top=1), Fixed()
    gitevolve.backtest(history, [spy], windows=2)
    assert history.repos["repo"].to_list() == ["o/late"]
    seen = [(past.end, *past.repos["repo"]) for past in spy.seen]
    assert seen == [(day(n), "o/early") for n in (28, 28, 44)]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"repo": "no/such"}, "the repo no/such, not one of the history's"),
        ({"path": 100}, "the path 100, not a whole number from 0 to 99"),
        ({"path": None}, "the path None"),
        ({"type": "Release"}, "the type Release"),
        ({"created_at": np.datetime64("2026-01-17").item()}, "not in the 16 days from 2026-01-01"),
        ({"created_at": "today"}, "created_at is String"),
    ],
)
def test_paths_that_do_not_fit_the_window_are_refused(history, columns, message):
    with pytest.raises(gitevolve.InvalidPaths, match=message):
        gitevolve.forecast(Fixed(**columns), history)


def test_what_cannot_be_backtested_is_named(history):
    impostor = Fixed()
    impostor.name = "replay"
    with pytest.raises(ValueError, match="2 simulators are called 'replay'"):
        gitevolve.backtest(history, [impostor])
    with pytest.raises(TypeError, match=r"Pass an instance: CountFirst\(\)"):
        gitevolve.backtest(history, [gitevolve.CountFirst])
    with pytest.raises(ValueError, match="do not fit"):
        gitevolve.backtest(history, origin="2025-12-25", windows=1)


def python(code, folder):
    env = {**os.environ, "PYTHONPATH": os.pathsep.join([str(folder), *sys.path])}
    return subprocess.run([sys.executable, "-c", code], cwd=folder, env=env, capture_output=True)


def test_importing_loads_neither_torch_nor_prefect(tmp_path):
    ran = python("import gitevolve, sys; print({'torch', 'prefect'} & set(sys.modules))", tmp_path)
    assert (ran.stdout.strip(), ran.stderr) == (b"set()", b"")


def test_importing_leaves_a_seeded_generator_alone(tmp_path):
    code = "import random; random.seed(1); import gitevolve; print(random.random())"
    assert float(python(code, tmp_path).stdout) == random.Random(1).random()


@pytest.mark.parametrize(
    ("text", "message"), [('{"mod', "is damaged"), ('{"model": "x", "settings": {}}', "named 'x'")]
)
def test_a_model_that_cannot_be_loaded_is_explained(tmp_path, text, message):
    (tmp_path / "simulator.json").write_text(text)
    with pytest.raises(gitevolve.InputError, match=message):
        gitevolve.load_model(tmp_path)


def test_a_users_own_models_module_is_named(tmp_path):
    (tmp_path / "models.py").write_text("print('my own')")
    ran = python("import gitevolve", tmp_path)
    assert f"Python finds {tmp_path / 'models.py'} first" in ran.stderr.decode().splitlines()[-1]
    assert not ran.stdout


def test_a_backtest_warns_of_windows_that_the_shipped_weights_saw():
    model = gitevolve.CountFirst(count_head="pretrained", training={"epochs": 1, "width": 4})
    seen = model.count_weights().load().seen
    covering = pl.col("first_day") < day(0).date(), pl.col("last_day") > day(60).date()
    events = poisson_events([1], 60).with_columns(key=pl.lit(seen.filter(covering)["repo"][0]))
    with pytest.warns(UserWarning, match="saw 2 of the 2 scored windows"):
        gitevolve.backtest(history_of(events, 60), [model], windows=2, days=7, paths=2)
