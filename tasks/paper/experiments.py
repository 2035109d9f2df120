"""The stages that score one model in each of the paper's experiments."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from models.evaluation.names import DEFAULT_MODEL
from models.history.tokens import Triples
from models.paper.experiments import simulation_scores, single_event_scores
from models.paper.published import TYPE_METRICS
from models.paper.truth import median_path
from tasks.paper.inputs import Trial
from tasks.runtime.stage import Result, stage
from tasks.simulation.files import load_object, load_paths


def _save(scores: pl.DataFrame, table: int, name: str, out: Path) -> None:
    named = scores.select(pl.lit(table, pl.Int64).alias("table"), pl.lit(name).alias("model"), "*")
    named.write_parquet(out / "scores.parquet")


@stage(name="score the simulation of {name}")
def score_simulation(out: Path, name: str, trial: Trial, shards: list[Result], paths: int) -> None:
    truth = trial.truth()
    simulated = truth.simulated(median_path(load_paths(shards), paths))
    simulated.rechunk().write_parquet(out / "sequences.parquet")
    _save(simulation_scores(simulated, truth), 2, name, out)


@stage(name="score single events of {name}")
def score_variant_events(out: Path, name: str, trial: Trial, trained: Result) -> None:
    from models.paper.decoding import predict_each

    truth, model = trial.truth(), load_object(trained / "model.pt")
    network, inputs = model.network, replace(trial.past, selected=trial.later)
    windows = inputs.windows(truth.history, network.variant, model.window, model.trained_before)
    predicted = predict_each(network, windows, truth.tokens, truth.targets - 1)
    scores = single_event_scores(predicted, truth)
    if network.variant.single_task:
        _save(scores.filter(pl.col("metric").is_in(TYPE_METRICS)), 4, name, out)
    else:
        _save(scores, 3, name, out)


@stage(name="score single events of count-first")
def score_count_first_events(out: Path, trial: Trial, embeddings: Result, trained: Result) -> None:
    from models.simulator.calendar import fit_clock
    from models.simulator.events.following import predict_next
    from tasks.simulation.inputs import load_sequences

    truth, network = trial.truth(), load_object(trained / "network.pt")
    sequences = load_sequences(truth.history, trial.later, trial.past.groups, embeddings)
    tokens = predict_next(network, sequences, fit_clock(truth.past), truth.targets - 1)
    predicted = Triples(tokens.type, tokens.group, tokens.delay)
    _save(single_event_scores(predicted, truth), 3, DEFAULT_MODEL, out)


@stage(name="score single events of previous")
def score_previous_events(out: Path, trial: Trial) -> None:
    truth = trial.truth()
    predicted = Triples.of(truth.tokens, truth.targets - 1)
    _save(single_event_scores(predicted, truth), 3, "previous", out)
