import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from models.evaluation import metrics
from models.evaluation.window import Window
from models.registry import BASELINES, baseline_paths, distinct_paths
from models.simulator.paths import Paths
from tests.models.histories import events_of, history_of, poisson_events

counts = st.lists(st.integers(0, 12), min_size=1, max_size=15).map(np.array)
quick = settings(derandomize=True, deadline=None)


@quick
@given(counts, st.integers(0, 15))
def test_crps_is_the_integral_of_the_squared_gap_between_distributions(samples, truth):
    plain = sum(((samples <= x).mean() - (truth <= x)) ** 2 for x in range(16))
    assert metrics.crps(samples, np.array(truth)) == pytest.approx(plain)


@quick
@given(counts)
def test_cover80_is_exactly_right_when_the_truth_is_like_the_samples(values):
    each = [metrics.cover80(np.delete(values, n), values[n]) for n in range(len(values))]
    assert np.mean(each) == pytest.approx(0.8)


@pytest.mark.filterwarnings("ignore:ks_2samp")
@quick
@given(counts, counts)
def test_the_gap_statistic_matches_scipy(first, second):
    distance = metrics.ks_distance(*(np.bincount(x, minlength=13) for x in (first, second)))
    expected = stats.ks_2samp(first, second, method="exact").statistic
    assert distance == pytest.approx(expected)


def test_what_was_not_observed_is_not_scored():
    rows = [("a/a", kind, day + 0.5, "u") for kind in ("Push", "Watch") for day in range(40)]
    covered = {"Push": [(0, 33), (35, 40)], "Watch": [(0, 30)]}
    past, later = (history_of(events_of(rows), origin, covered) for origin in (30, 40))
    window = Window(past, later)
    replay, _ = window.score(baseline_paths("replay", past, 10, 1, 0), 1)
    silence, _ = window.score([], 1)
    assert replay["daily_crps"].to_list() == [0]
    assert silence["count_mae"].to_list() == [8]


def test_a_repository_unobserved_in_the_window_is_not_scored_as_quiet():
    events, covered = events_of([("a/a", "Push", 1, "u")]), {"Push": [(0, 30)]}
    window = Window(history_of(events, 30, covered), history_of(events, 40, covered))
    assert window.score([], 1)[0].is_empty()


@pytest.mark.parametrize("name", BASELINES[1:])
def test_baselines_do_not_read_a_gap_as_silence(name):
    covered = {"Push": [(0, 85), (95, 100)], "Watch": [(0, 70)]}
    history = history_of(poisson_events([40], 100), 100, covered)
    paths = Paths.joined(baseline_paths(name, history, 14, 200, 0))
    assert len(paths.time) / distinct_paths(name, 200) == pytest.approx(14 * 40, rel=0.12)


@pytest.mark.parametrize("name", BASELINES[1:])
def test_baselines_do_not_read_the_time_before_the_data_as_silence(name):
    history = history_of(poisson_events([2] * 50, 20), 20, {"Push": [(0, 20)], "Watch": [(0, 20)]})
    paths = Paths.joined(baseline_paths(name, history, 90, 12, 0))
    assert len(paths.time) / distinct_paths(name, 12) == pytest.approx(50 * 2 * 90, rel=0.2)


def test_a_large_request_gets_a_baseline_in_parts_of_bounded_size():
    history = history_of(poisson_events([50] * 6 + [0.1] * 200, 30), 30)
    parts = [np.unique(part.repo) for part in baseline_paths("replay", history, 20, 1000, 0)]
    assert max(len(repos) for repos in parts) <= 50
    assert max((repos < 6).sum() for repos in parts) <= 3
    assert (np.diff(np.concatenate(parts)) > 0).all()
