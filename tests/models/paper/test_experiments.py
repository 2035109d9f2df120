import numpy as np
import pytest

from models.errors import NotEnoughData
from models.history.tokens import Triples, tokenize
from models.history.vocabulary import DAY_SECONDS, MARKER, N_TYPES, TYPES
from models.paper.baselines import untrained_path
from models.paper.elbow import group_fit
from models.paper.experiments import simulation_scores, single_event_scores
from models.paper.truth import Truth, median_path
from models.simulator.paths import Paths
from models.users.settings import GroupSettings
from tests.models.histories import T0, events_of, history_of

PUSH, WATCH = TYPES.index("PushEvent"), TYPES.index("WatchEvent")
# From day 100 to 116: busy acts twice, dormant gets a marker, quiet has nothing, and a is new.
EVENTS = events_of(
    [
        *(("o/busy", "Push", day, "u") for day in (90, 93, 98, 101)),
        ("o/busy", "Watch", 103, "u"),
        ("o/dormant", "Push", 45, "u"),
        ("o/quiet", "Push", 99, "u"),
        ("o/a", "Push", 105, "u"),
    ]
)


def groups_of(history):
    return np.where(history.type == WATCH, 3, 4)


def truth_of(events=EVENTS, covered=None):
    return Truth(history_of(events, 100, covered), history_of(events, 116, covered), groups_of)


def untrained(name, most=100):
    past = history_of(EVENTS, 100)
    return untrained_path(
        name, past, tokenize(past, groups_of(past)), 5, T0 + 116 * DAY_SECONDS, most, 0
    )


def values(scores):
    return dict(zip(scores["metric"], scores["value"], strict=True))


def test_the_truth_has_markers_and_only_repositories_known_at_the_origin():
    sequences = truth_of().sequences
    assert sequences.select("repo", "type", "group", "delay").rows() == [
        (0, PUSH, 4, 3 * DAY_SECONDS),
        (0, WATCH, 3, 2 * DAY_SECONDS),
        (1, MARKER, 0, 30 * DAY_SECONDS),
    ]


def test_a_period_that_was_mostly_unobserved_is_not_scored():
    with pytest.raises(NotEnoughData, match="No event was observed"):
        truth_of(covered={"Push": [(0, 104)], "Watch": [(0, 104)]})


def test_no_event_scores_as_worked_out_by_hand():
    truth = truth_of()
    scores = simulation_scores(truth.simulated(untrained("no-event")), truth)
    found = values(scores)
    assert found["type_map"] == found["popularity_mae"] == pytest.approx(1 / 3)
    assert found["type_bleu1"] == found["count_mae"] == pytest.approx(2 / 3)
    assert found["dtw"] == pytest.approx((73 + 49) / 3)
    assert (found["type_bleu2"], found["type_bleu3"]) == (0, None)
    assert scores["repos"].to_list()[:5] == [3, 3, 1, 0, 0]


def test_single_events_are_scored_where_there_is_a_token_to_predict():
    truth = truth_of()
    found = values(single_event_scores(Triples.of(truth.tokens, truth.targets - 1), truth))
    assert found["type_map"] == pytest.approx(((0.5 + 0) / 2 + 1) / 2)
    assert found["dtw"] == pytest.approx((48 + 24 + 0) / 2)


def test_previous_repeats_the_last_event_up_to_the_limit():
    path = untrained("previous", most=4)
    assert ((path.time[path.repo == 0] - T0) / DAY_SECONDS).tolist() == [103, 108, 113]
    assert (path.time[path.repo != 0] - T0 - 100 * DAY_SECONDS).tolist() == [0, 1, 2, 3]


def test_random_keeps_to_each_repositorys_range_of_delays():
    path = untrained("random")
    delays = np.diff(path.time[path.repo == 0], prepend=T0 + 98 * DAY_SECONDS) / DAY_SECONDS
    assert 3 <= delays.min() < delays.max() <= 5
    assert path.time.max() > T0 + 111 * DAY_SECONDS
    assert path.type.max() < N_TYPES
    assert 2 not in path.repo


def test_the_median_path_counts_empty_paths():
    repo, path = np.array([[0] * 6 + [1] * 2, [0, 0, 0, 1, 2, 2, 1, 1]])
    chosen = median_path([Paths(repo, path, repo, repo, repo)], 3)
    assert (chosen.repo.tolist(), chosen.path.tolist()) == ([0, 0], [2, 2])


def test_the_elbow_and_the_silhouette_find_three_kinds_of_user():
    kinds = ("Watch", "Fork", "Push")
    rows = [("a/a", kind, 1, f"{kind}{n}") for kind in kinds for n in range(20)]
    fit = group_fit(history_of(events_of(rows), 5), GroupSettings(), 0)
    assert fit["groups"].to_list() == [2, 3]
    # Each kind is 2 along an axis of its own, and two of the three share a centre at first.
    assert fit["inertia"].to_list() == pytest.approx([2 * 2 / 3, 0], abs=1e-3)
    assert fit["silhouette"][0] < fit["silhouette"][1] == 1
