import numpy as np
import polars as pl
import pytest
import torch

from models.history.tokens import Triples, tokenize
from models.history.vocabulary import (
    DAY_SECONDS,
    HOUR_SECONDS,
    MARKER,
    MONTH_SECONDS,
    NO_GROUP,
    START,
    TYPES,
)
from models.paper import decoding
from models.paper.decoding import decode, predict_each, repeated
from models.paper.network import PaperNetwork, equation_1
from models.paper.settings import NetworkSettings
from models.paper.training import Batches, fit_paper, learnable
from models.paper.variants import VARIANTS
from models.paper.windows import TokenWindows
from models.simulator.paths import Paths
from tasks.supervision import supervised
from tests.models.histories import T0, events_of, history_of, poisson_events

PUSH, WATCH = TYPES.index("PushEvent"), TYPES.index("WatchEvent")
SMALL = NetworkSettings(first_lstm=16, second_lstm=16, batch=32, epochs=3)


def groups_of(history):
    return np.where(history.type == WATCH, 3, 4)


def windows_of(history, name="paper", length=4, embedding=2, trained_days=1000):
    repos = np.random.default_rng(0).normal(size=(len(history), embedding)).astype(np.float32)
    end = T0 + trained_days * DAY_SECONDS
    return TokenWindows(history, VARIANTS[name], groups_of(history), repos, length, end)


def log(value):
    return 10 * np.log10(value + 1)


class Scripted:
    """Stands for a network that predicts pushes at the given delays, over and over."""

    def __init__(self, *delays):
        self.delays, self.calls = delays, 0

    def predict(self, steps):
        delay, self.calls = self.delays[self.calls % len(self.delays)], self.calls + 1
        return Triples(*(np.full(len(steps.type), value) for value in (PUSH, 4, delay)))


def test_the_default_network_has_the_papers_sizes():
    windows = windows_of(history_of(poisson_events([1], 30), 30), length=20, embedding=256)
    inputs = windows.inputs(101)
    network = PaperNetwork(inputs, VARIANTS["paper"], NetworkSettings())
    assert inputs(windows.steps(windows.tokens.last)).shape == (1, 20, 398)
    lstms = 4 * 250 * (398 + 250 + 2) + 4 * 150 * (250 + 150 + 2)
    branches = 3 * (151 * 128 + 129 * 64) + 65 * (12 + 101 + 1)
    assert sum(weights.numel() for weights in network.parameters()) == lstms + branches


@pytest.mark.parametrize(
    ("name", "size"),
    [("no-marker", 397), ("no-activity", 370), ("single-task-no-groups", 297), ("baseline", 369)],
)
def test_a_variant_leaves_out_its_inputs(name, size):
    windows = windows_of(history_of(poisson_events([1], 30), 30), name, embedding=256)
    assert windows.inputs(101)(windows.steps(windows.tokens.last)).shape[-1] == size


def test_a_window_is_padding_then_the_start_token_then_the_events():
    rows = [("a/a", "Push", 0, "u"), ("a/b", "Push", 1, "u"), ("a/b", "Push", 41, "u")]
    windows = windows_of(history_of(events_of(rows), 50), length=6, trained_days=20)
    [inputs] = windows.inputs(5)(windows.steps(windows.tokens.last[1:])).numpy()
    kind, group, _, delay, activity = np.split(inputs[2:], [12, 17, 19, 20], axis=1)
    assert not inputs[:2].any()
    assert kind.argmax(axis=1).tolist() == [START, PUSH, MARKER, PUSH]
    assert group.argmax(axis=1).tolist() == [NO_GROUP, 4, NO_GROUP, 4]
    assert delay[:, 0] == pytest.approx(log(np.array([0, 0, 720, 240])))
    # Before day 20, the user pushed once here and twice in all, a day apart.
    expected = np.zeros(28)
    expected[[2 + PUSH, 14, 16 + PUSH]] = 1, 24, 2
    assert activity == pytest.approx(np.outer([0, 1, 0, 1], log(expected)), abs=1e-3)


def test_equation_1_on_a_worked_example():
    outputs = [torch.tensor([[0.5, 0.3, 0.2]]).log(), torch.zeros(1, 2), torch.tensor([[3.0]])]
    targets = [torch.tensor([0]), torch.tensor([1]), torch.tensor([5.0])]
    terms = [-np.log(0.5 * 0.7 * 0.8), -np.log(0.5 * 0.5), np.log(np.cosh(2))]
    assert float(equation_1(outputs, targets)) == pytest.approx(sum(terms))
    assert float(equation_1(outputs[:1], targets)) == pytest.approx(terms[0])


def test_an_epoch_has_each_target_once_but_none_that_follows_a_gap_in_the_data():
    events = events_of([("a/a", "Push", day, "u") for day in (0, 1, 3, 6, 40, 44)])
    windows = windows_of(history_of(events, 50, {"Push": [(0, 10), (35, 50)]}))
    batches, rng = Batches(windows, learnable(windows), 2), np.random.default_rng(0)
    delays = torch.cat([batches.draw(rng).targets[2] for _ in range(len(batches))])
    assert sorted(delays) == pytest.approx(log(24 * np.array([0, 1, 2, 3, 4])))


def plain_path(network, windows, repo, end, most):
    """One repository, a token at a time, from lists."""
    tokens, history, path, delays = windows.tokens, windows.history, [], []
    past = list(zip(*Triples.of(tokens, np.flatnonzero(tokens.repo == repo)), strict=True))
    time = tokens.time[tokens.repo == repo][-1]
    while len(delays) < most:
        window = ([(-1, 0, 0)] * windows.length + past)[-windows.length :]
        steps = windows.describe(np.array([repo]), Triples(*np.array(window).T[:, None]))
        types, groups, delay = (output[0].detach().numpy() for output in network(steps))
        types[START] = -np.inf
        kind, group, hours = types.argmax(), groups.argmax(), 10 ** (max(delay[0], 0) / 10) - 1
        is_month = kind == MARKER or group == NO_GROUP or hours >= 720
        delays.append(MONTH_SECONDS if is_month else round(hours * HOUR_SECONDS))
        time += delays[-1]
        if time >= end or delays[-6:] == [delays[-1]] * 6:
            break
        past.append((kind, group, delays[-1]))
        if kind != MARKER and time >= history.origin:
            path.append((repo, kind, group, time))
    return path


def test_batched_decoding_is_the_plain_loop(monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK", 5)
    history = history_of(poisson_events([0.02, 0.05, 0.5, 3] * 3, 100), 100)
    windows, end = windows_of(history), history.origin + 60 * DAY_SECONDS
    torch.manual_seed(0)
    # In doubles, so that the size of a batch cannot move a delay by a second.
    network = PaperNetwork(windows.inputs(5), VARIANTS["paper"], SMALL).double().eval()
    windows.repos = windows.repos.double()
    # An untrained network says the same of everything, until its outputs are spread out.
    outputs = network(windows.steps(np.arange(len(windows.tokens))))
    for branch, output, middle in zip(network.branches, outputs, (0, 0, 18), strict=True):
        head, scale = branch[-1], 4 / output.std(dim=0).detach()
        head.weight.data *= scale[:, None]
        head.bias.data = (head.bias.data - output.mean(dim=0).detach()) * scale + middle
    found = Paths.joined(decode(network, windows, end, 40))
    expected = [plain_path(network, windows, repo, end, 40) for repo in range(len(history))]
    assert len({len(path) for path in expected}) > 3
    assert len(set(found.type)) > 1
    assert list(zip(found.repo, found.type, found.group, found.time, strict=True)) == [
        event for path in expected for event in path
    ]


@pytest.mark.parametrize(
    ("delays", "hours"),
    [
        ([10 * HOUR_SECONDS], [6, 16, 26]),  # five alike, of which two fall before the origin
        ([DAY_SECONDS, 0], [0] * 2 + [24] * 2 + [48] * 2 + [72] * 2),  # the window ends
        ([DAY_SECONDS] + [0, 1] * 50, [0] * 20),  # nothing else would stop it
    ],
)
def test_decoding_stops(delays, hours):
    history = history_of(events_of([("a/a", "Push", 9, "u")]), 10)
    [path] = decode(Scripted(*delays), windows_of(history), history.origin + 4 * DAY_SECONDS, 20)
    assert ((path.time - history.origin) // HOUR_SECONDS).tolist() == hours


def test_copies_of_a_path_come_in_parts_that_split_no_repository(monkeypatch):
    monkeypatch.setattr(decoding, "EVENTS_A_PART", 6)
    repo = np.array([0, 0, 2, 2, 2, 5])
    parts = list(repeated(Paths(repo, 0 * repo, repo, repo, repo), 3))
    assert [part.repo.tolist() for part in parts] == [[0] * 6, [2] * 9, [5] * 3]
    assert parts[0].path.tolist() == [0, 0, 1, 1, 2, 2]
    assert Paths.joined(repeated(Paths.joined([]), 3)).repo.size == 0


def test_a_long_delay_of_a_network_without_markers_implies_them():
    history = history_of(events_of([("a/a", "Push", 0, "u"), ("a/a", "Push", 70, "u")]), 80)
    tokens, windows = tokenize(history, groups_of(history)), windows_of(history, "no-marker")
    predicted = predict_each(Scripted(40 * DAY_SECONDS), windows, tokens, np.arange(1, 4))
    assert predicted.type.tolist() == [MARKER, PUSH, PUSH]
    assert predicted.delay.tolist() == [MONTH_SECONDS, 10 * DAY_SECONDS, 0]


def test_training_learns_that_a_star_soon_follows_each_push():
    pushes = poisson_events([0.5] * 20, 100, types=["Push"])
    stars = pushes.with_columns(pl.col("created_at").dt.offset_by("10m"), type=pl.lit("WatchEvent"))
    windows = windows_of(history_of(pl.concat([pushes, stars]), 100), length=2, trained_days=85)
    model, report = fit_paper(windows, 5, SMALL, 0)
    tokens = windows.tokens
    last = np.flatnonzero(tokens.type < START)
    predicted, pushed = (
        predict_each(model.network, windows, tokens, last),
        tokens.type[last] == PUSH,
    )
    assert len(report.losses) == 1 + SMALL.epochs
    assert (predicted.type == np.where(pushed, WATCH, PUSH)).mean() > 0.95
    assert (predicted.group == np.where(pushed, 3, 4)).mean() > 0.95
    assert (
        np.median(predicted.delay[pushed])
        < HOUR_SECONDS
        < 10 * HOUR_SECONDS
        < np.median(predicted.delay[~pushed])
    )


def test_training_that_goes_on_from_a_checkpoint_ends_the_same(tmp_path):
    windows = windows_of(history_of(poisson_events([1] * 2, 60), 60), trained_days=50)

    def after(epochs, folder):
        (tmp_path / folder / "scratch").mkdir(parents=True, exist_ok=True)
        with supervised(tmp_path / folder, "Training", epochs, "cpu") as watch:
            return fit_paper(windows, 5, SMALL.model_copy(update={"epochs": epochs}), 0, watch)[1]

    after(1, "stopped")
    assert after(3, "stopped").losses == after(3, "whole").losses
