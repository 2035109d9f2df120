import numpy as np
import polars as pl

from models.popularity.paper import model as paper
from models.popularity.paper import network
from models.popularity.paper.components import components
from models.popularity.protocol import backtest
from tests.models.popularity.panels import panel_of_bins


def groups(ids):
    return sorted(sorted(repo for repo in ids if ids[repo] == id) for id in set(ids.values()))


def test_components_follow_paths_of_people_and_ignore_bots():
    pairs = [("a/1", "x"), ("b/2", "x"), ("b/2", "y"), ("c/3", "y"), ("a/4", "z"), ("a/4", None)]
    pairs += [("a/1", None), ("a/1", "ci[bot]"), ("a/4", "ci[bot]"), ("other/5", "z")]
    users = pl.DataFrame(pairs, ["repo", "actor"], orient="row")
    found = components(["a/1", "b/2", "c/3", "a/4"], users)
    assert groups(found) == [["a/1", "b/2", "c/3"], ["a/4"]]


def test_without_users_components_are_owners():
    assert groups(components(["a/1", "b/1", "A/2"])) == [["A/2", "a/1"], ["b/1"]]


def test_it_forecasts_a_repository_from_the_one_that_it_follows(monkeypatch):
    monkeypatch.setattr(paper, "WIDTHS", (1, 8))
    monkeypatch.setattr(network, "MOST_EPOCHS", 240)
    leader = np.random.default_rng(0).integers(0, 1000, 151)
    panel = panel_of_bins(np.stack([leader[1:], leader[:-1]])[..., None])
    model = paper.PaperLstm(1, look_back=2)
    follower = backtest(model, panel, panel.repos).filter(repo=panel.repos[1])

    assert (follower["forecast"] - follower["actual"]).abs().mean() < 80  # a guess scores 250
    narrow, wide = model.choices()
    assert wide["chosen"] == (wide["validation_rmse"] < narrow["validation_rmse"])
    assert wide["chosen"] != narrow["chosen"]
