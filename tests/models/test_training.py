import pytest
import torch

from models.seeding import seeded
from models.simulator.learning import Annealed
from models.simulator.settings import TrainingSettings
from models.training import fit
from tasks.supervision import supervised


class Line(Annealed):
    def __init__(self):
        super().__init__(rate=0.05, decay=0)
        self.layers = torch.nn.Sequential(torch.nn.Dropout(0.1), torch.nn.Linear(1, 1))

    def loss(self, batch):
        x, y = batch
        return (self.layers(x) - y).square().mean()


def train(slope, folder, fail_at=None):
    drawn = []

    def draw(rng):
        drawn.append(1)
        if len(drawn) == fail_at:
            raise OSError("interrupted")
        x = torch.tensor(rng.normal(size=(16, 1))).float()
        return x, 3 * x

    with seeded(0):
        line = Line()
    x = torch.linspace(-2, 2, 9)[:, None]
    with supervised(folder, "Line", 12, "cpu") as watch:
        options = {"steps": 10, "epochs": 12, "patience": 2, "seed": 0, "options": watch}
        report = fit(line, draw, [(x, slope * x)], **options)
    return line, report, len(drawn), line.loss((x, slope * x)).item()


def test_training_stops_early_and_keeps_the_best_weights(tmp_path):
    _, report, steps, loss = train(1, tmp_path)
    assert 0 < report.best_epoch < 6
    assert steps == 10 * (report.best_epoch + 2)
    assert loss == pytest.approx(min(report.losses))


def test_interrupted_training_goes_on_to_the_same_weights(tmp_path):
    whole, whole_report, whole_steps, _ = train(3, tmp_path / "whole")
    with pytest.raises(OSError, match="interrupted"):
        train(3, tmp_path, fail_at=35)
    resumed, report, steps, _ = train(3, tmp_path)
    assert steps == whole_steps - 30
    assert report == whole_report
    assert torch.equal(resumed.layers[1].weight, whole.layers[1].weight)


def test_training_interrupted_after_it_stopped_trains_no_further(tmp_path):
    _, first, _, _ = train(1, tmp_path)
    _, again, steps, _ = train(1, tmp_path)
    assert (again, steps) == (first, 0)


def test_the_second_round_goes_on_from_a_checkpoint_of_its_own(tmp_path):
    x = torch.linspace(-2, 2, 9)[:, None]

    def learn(folder, fail_at=None):
        drawn = []

        def everything(rng):
            drawn.append(1)
            if len(drawn) == fail_at:
                raise OSError("interrupted")
            return x, 4 * x

        with seeded(0):
            line = Line()
        with supervised(folder, "Line", 12, "cpu") as options:
            settings = TrainingSettings(epochs=12)
            line.learn(lambda rng: (x, 3 * x), [(x, 3 * x)], everything, 5, settings, 0, options)
        return line.layers[1].weight.item(), len(drawn)

    weight, steps = learn(tmp_path / "whole")
    with pytest.raises(OSError, match="interrupted"):
        learn(tmp_path, fail_at=8)
    assert learn(tmp_path) == (weight, steps - 5)
