import numpy as np
import polars as pl
import pytest
import torch
from scipy import stats

from models.history.vocabulary import DAY_SECONDS, HOUR_SECONDS, N_TYPES, NO_GROUP, TYPES
from models.simulator.calendar import fit_clock
from models.simulator.clock import Clock
from models.simulator.events import network as network_module
from models.simulator.events.following import predict_next
from models.simulator.events.inputs import MEMORIES, next_decayed_counts, running_decayed_counts
from models.simulator.events.network import EventNetwork
from models.simulator.events.sampler import sample_events
from models.simulator.events.sequences import Sequences
from models.simulator.events.training import fit_events
from models.simulator.forecast import plan_shards
from models.simulator.paths import Paths
from models.simulator.settings import TrainingSettings
from tests.models.histories import events_of, history_of, poisson_events

PUSH, WATCH = TYPES.index("PushEvent"), TYPES.index("WatchEvent")


def sequences_of(history):
    groups = np.where(history.type == WATCH, 3, 4)
    embeddings = np.zeros((len(history), 4), np.float32)
    return Sequences(history, groups, np.zeros((5, 28), np.float32), embeddings)


def sample(network, history, counts, days, clock=None):
    [shard] = plan_shards(history, sequences_of(history), days, counts.shape[1])
    period = history.origin, history.origin + days * DAY_SECONDS
    start, rng = shard.blocks[0].start, np.random.default_rng(0)
    steps = sample_events(network.eval(), start, counts, clock or shard.clock, *period, rng)
    return Paths.joined(steps).in_order()


def untrained():
    return EventNetwork(torch.zeros(5, 28), 4, 8)


@pytest.mark.parametrize("days", [1, 16, 90])
def test_paths_hold_exactly_the_counts_drawn_inside_the_window(days):
    rows = [("a/a", "Push", 1, "u"), ("a/b", "Watch", 99.9, "u")]
    history = history_of(events_of(rows), 100)
    counts = np.random.default_rng(1).poisson([[[0.1]], [[4]]], (2, 30, N_TYPES))
    counts[1, :2, PUSH] = 300, 5000
    paths = sample(untrained(), history, counts, days)
    found = np.zeros_like(counts)
    np.add.at(found, (paths.repo, paths.path, paths.type), 1)
    assert (found == counts).all()
    assert (
        history.origin <= paths.time.min() <= paths.time.max() < history.origin + days * DAY_SECONDS
    )
    assert (paths.group != NO_GROUP).all()


@pytest.mark.parametrize("events", [1, 6])
def test_without_bursts_an_untrained_network_scatters_events_evenly(events, monkeypatch):
    """Over 90 days, so through month markers, and from a last event well before the origin."""
    monkeypatch.setattr(network_module, "BURST_PRIOR", 0)
    history = history_of(events_of([("a/a", "Push", 80, "u")]), 100)
    counts = np.zeros((1, 10_000, N_TYPES), np.int64)
    counts[..., PUSH] = events
    even = Clock(history.origin - 100 * DAY_SECONDS, np.arange(24 * 300) / 24)
    paths = sample(untrained(), history, counts, 90, even)
    assert stats.kstest((paths.time - history.origin) / (90 * DAY_SECONDS), "uniform").pvalue > 0.01


def test_a_very_busy_path_takes_few_steps_and_follows_the_clock():
    history = history_of(events_of([("a/a", "Push", 99, "u")]), 100)
    [shard] = plan_shards(history, sequences_of(history), 2, 1)
    counts = np.zeros((1, 1, N_TYPES), np.int64)
    counts[..., PUSH] = 40_000
    pace = np.repeat([1.0, 1.0, 3.0, 1.0], 24)  # the second day is three times as busy
    clock = Clock(history.origin - DAY_SECONDS, np.append(0, pace.cumsum()) / 24)
    period, rng = (history.origin, history.origin + 2 * DAY_SECONDS), np.random.default_rng(0)
    steps = list(sample_events(untrained(), shard.blocks[0].start, counts, clock, *period, rng))
    assert len(steps) < 500
    first_day = Paths.joined(steps).time < history.origin + DAY_SECONDS
    assert first_day.mean() == pytest.approx(0.25, abs=0.03)


def test_training_learns_that_a_star_follows_each_push_within_the_hour():
    pushes = poisson_events([2] * 40, 200, types=["Push"])
    stars = pushes.with_columns(pl.col("created_at").dt.offset_by("10m"), type=pl.lit("WatchEvent"))
    history = history_of(pl.concat([pushes, stars]), 200)
    settings = TrainingSettings(epochs=4, width=16)
    network, report = fit_events(history, sequences_of(history), settings, 0)
    counts = np.zeros((40, 5, N_TYPES), np.int64)
    counts[..., [PUSH, WATCH]] = 20
    paths = sample(network, history, counts, 10)
    after_push = np.flatnonzero(paths.type[:-1] == PUSH)
    assert report.losses[report.best_epoch] < report.losses[0] - 1
    assert (paths.type[after_push + 1] == WATCH).mean() > 0.8
    assert (np.diff(paths.time)[after_push] < HOUR_SECONDS).mean() > 0.7
    assert (paths.group == np.where(paths.type == WATCH, 3, 4)).mean() > 0.95

    sequences = sequences_of(history)
    pushed = np.flatnonzero(sequences.tokens.type == PUSH)[-300:]
    following = predict_next(network, sequences, fit_clock(history), pushed)
    assert (following.type == WATCH).mean() > 0.95
    assert (following.group == 3).mean() > 0.95
    assert np.median(following.delay) == pytest.approx(600, rel=0.3)


def test_decayed_counts_are_the_same_for_a_whole_history_and_step_by_step():
    time = np.sort(np.random.default_rng(0).pareto(0.4, 50) * 100).astype(np.int64)
    whole = running_decayed_counts(np.repeat([0, 1], 50), np.tile(time, 2))
    plain = [np.exp((time[: n + 1, None] - time[n]) / MEMORIES).sum(axis=0) for n in range(50)]
    assert whole == pytest.approx(np.tile(plain, (2, 1)), rel=1e-5)
    assert next_decayed_counts(whole[:49], np.diff(time)) == pytest.approx(whole[1:50], rel=1e-5)


def test_the_usual_groups_know_nothing_of_a_test_period():
    events = poisson_events([1, 1], 60, types=["Push"])

    def usual_at_the_start(origin):
        history = history_of(events, origin)
        known_until = history_of(events, 30).origin
        groups, vectors = np.where(history.time < known_until, 3, 4), np.zeros((2, 4), np.float32)
        sequences = Sequences(history, groups, np.zeros((5, 28)), vectors, known_until)
        return sequences.usual_groups(sequences.first + 5)

    assert torch.equal(usual_at_the_start(60), usual_at_the_start(30))
