"""The stages that score one model in each of the paper's experiments."""

from pathlib import Path

import polars as pl

from models.history.tokens import Triples, tokenize
from models.paper.baselines import untrained_path
from models.paper.experiments import simulation_scores, single_event_scores
from models.paper.published import TYPE_METRICS
from models.paper.simulator import Paper
from models.paper.truth import Truth, median_path
from models.registry import DEFAULT_MODEL
from models.saving import load
from models.simulator.paths import Paths
from tasks.paper.trial import Trial
from tasks.runtime.result import Result
from tasks.runtime.stage import stage
from tasks.simulation.files import load_paths
from tasks.simulation.inputs import load_embeddings, load_groups


def _save(scores: pl.DataFrame, table: int, name: str, out: Path) -> None:
    named = scores.select(pl.lit(table, pl.Int64).alias("table"), pl.lit(name).alias("model"), "*")
    named.write_parquet(out / "scores.parquet")


def _score_path(path: Paths, truth: Truth, name: str, out: Path) -> None:
    simulated = truth.simulated(path)
    simulated.rechunk().write_parquet(out / "sequences.parquet")
    _save(simulation_scores(simulated, truth), 2, name, out)


@stage(name="score the simulation of {name}")
def score_simulation(out: Path, name: str, trial: Trial, shards: list[Result], paths: int) -> None:
    """Score one path of median length for each repository, for Table 2."""
    _score_path(median_path(load_paths(shards), paths), trial.truth(), name, out)


@stage(name="score the simulation of {name}")
def score_untrained(out: Path, name: str, trial: Trial, most: int, seed: int) -> None:
    """Simulate and score one of the untrained rows of Table 2."""
    truth, groups = trial.truth(), load_groups(trial.groups)
    tokens, end = tokenize(truth.past, groups.of_events(truth.past)), truth.history.origin
    path = untrained_path(name, truth.past, tokens, groups.count, end, most, seed)
    _score_path(path, truth, name, out)


@stage(name="score single events of {simulator.name}")
def score_variant_events(out: Path, simulator: Paper, learned: list[Result], trial: Trial) -> None:
    """Predict each token from the true ones before it, for Table 3 or Table 4."""
    from models.paper.decoding import predict_each

    truth, paper = trial.truth(), simulator.restored(*(part.folder for part in learned))
    model = paper.learned("network")
    windows = paper.windows(truth.history, model.trained_before, truth.groups)
    predicted = predict_each(model.network, windows, truth.tokens, truth.targets - 1)
    scores = single_event_scores(predicted, truth)
    if paper.variant.single_task:
        _save(scores.filter(pl.col("metric").is_in(TYPE_METRICS)), 4, paper.name, out)
    else:
        _save(scores, 3, paper.name, out)


@stage(name="score single events of count-first")
def score_count_first_events(out: Path, trial: Trial, embeddings: Result, events: Result) -> None:
    """Predict each token with the LSTM of `count-first`, for Table 3."""
    from models.simulator.calendar import fit_clock
    from models.simulator.events.following import predict_next
    from models.simulator.events.network import EventNetwork
    from models.simulator.events.sequences import Sequences

    truth, network = trial.truth(), load(EventNetwork, events / "events")
    activity, repos = load_groups(trial.groups).activity, load_embeddings(embeddings).of(truth.past)
    sequences = Sequences(truth.history, truth.groups, activity, repos, truth.past.origin)
    tokens = predict_next(network, sequences, fit_clock(truth.past), truth.targets - 1)
    predicted = Triples(tokens.type, tokens.group, tokens.delay)
    _save(single_event_scores(predicted, truth), 3, DEFAULT_MODEL, out)


@stage(name="score single events of previous")
def score_previous_events(out: Path, trial: Trial) -> None:
    """Predict that each token is the same as the one before it, for Table 3."""
    truth = trial.truth()
    predicted = Triples.of(truth.tokens, truth.targets - 1)
    _save(single_event_scores(predicted, truth), 3, "previous", out)
