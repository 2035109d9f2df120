"""`reproduce`: the tables and figures of the GitEvolve paper, on the data in the store."""

from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import polars as pl

from flows.runtime.flow import command_flow
from flows.runtime.output import deliver, output_folder
from flows.settings.reproduce import ReproduceSettings
from flows.simulate import Trained, sample, train
from models.paper.simulator import Paper
from models.paper.variants import UNTRAINED, VARIANTS
from models.registry import DEFAULT_MODEL, PAPER
from models.simulator.count_first import CountFirst
from models.wording import counted
from storage.days import midnight
from storage.errors import InputError
from storage.store.store import Store
from tasks.history import data_end, select_history
from tasks.paper.analyses import compare_groups, draw_figures
from tasks.paper.experiments import (
    score_count_first_events,
    score_previous_events,
    score_simulation,
    score_untrained,
    score_variant_events,
)
from tasks.paper.history import trim_history
from tasks.paper.tables import write_tables
from tasks.paper.trial import Trial
from tasks.runtime.futures import gather
from tasks.runtime.result import Result
from tasks.simulation.checks import check_history
from tasks.simulation.files import load_notes
from tasks.simulation.inputs import embed_repos, group_users, load_groups
from tasks.simulation.results import collect_paths

DRAWN = (PAPER, DEFAULT_MODEL)  # the rows whose paths are kept, and shown in the figures


@dataclass(frozen=True)
class Reproduction:
    """What `reproduce` returns. `scores` has the rows of tables.parquet."""

    scores: pl.DataFrame
    notes: list[str]
    files: list[Path]


@command_flow
def reproduce(settings: ReproduceSettings) -> Reproduction:
    """Run the experiments of the GitEvolve paper, and write its tables and figures."""
    origin, days, seed = midnight(settings.origin), settings.days, settings.seed
    history, later = _histories(settings)
    notes = load_notes(check_history(history, origin, days, settings.paths))
    folder, grouping = output_folder(settings, "reproduce"), settings.paper.group_settings
    trial = Trial(history, later, origin, days, group_users(history, origin, grouping, seed))

    # These go first, so that a period with nothing to score fails before any training.
    most = settings.paper.most_events
    simulations = {row: score_untrained.submit(row, trial, most, seed) for row in UNTRAINED}
    gather(simulations.values())

    models, samples = _train_rows(settings, trial), []
    singles = [score_previous_events.submit(trial)]
    for row, model in models.items():
        if row == DEFAULT_MODEL:
            (_, embeddings), events = model.inputs, model.networks[-1]
            singles.append(score_count_first_events.submit(trial, embeddings, events))
        else:
            learned = [*model.inputs, *model.networks]
            singles.append(score_variant_events.submit(model.simulator, learned, trial))
        if row == DEFAULT_MODEL or not VARIANTS[row].single_task:
            paths = settings.paths if row in DRAWN else 1
            [sampled] = sample(model, {origin: history}, days, paths, seed)
            simulations[row] = score_simulation.submit(row, trial, sampled.shards, paths)
            samples += [sampled] if row in DRAWN else []

    scored = gather([*simulations.values(), *singles], "Scoring")
    networks = {row: model.networks[0] for row, model in models.items() if row in VARIANTS}
    set_up = _set_up(settings, trial)
    writing = [
        write_tables.submit(scored, networks, [set_up]),
        compare_groups.submit(history, origin, grouping, seed),
        draw_figures.submit(trial, {each.model: simulations[each.model] for each in samples}, seed),
        collect_paths.submit(samples),
    ]
    written = gather(writing, "Writing tables and figures")
    files = [file for result in written for file in sorted(result.folder.iterdir())]
    return Reproduction(
        pl.read_parquet(written[0] / "tables.parquet", glob=False),
        [set_up, *Store(settings.space).missing(settings.cohort), *notes],
        deliver(files, folder, settings),
    )


def _train_rows(settings: ReproduceSettings, trial: Trial) -> dict[str, Trained]:
    """Submit the training of each row that learns."""
    paper = Paper.from_settings(settings)
    # The variants share one embedding, which each would otherwise wait to compute.
    embed_repos(trial.history, trial.origin, paper.input_settings()[1], paper.seed)
    rows: list[Paper | CountFirst] = [
        paper.model_copy(update={"name": row, "variant": variant})
        for row, variant in VARIANTS.items()
        if row in (PAPER, *settings.model)
    ]
    if DEFAULT_MODEL in settings.model:
        # It gets the paper's groups, so that the groups it predicts are those of the truth.
        count_first = CountFirst.from_settings(settings)
        rows.append(count_first.model_copy(update={"groups": paper.group_settings}))
    return {row.name: train(row, trial.history, trial.origin) for row in rows}


def _histories(settings: ReproduceSettings) -> tuple[Result, Result]:
    """Return the history from `since` to the origin, and the one up to the test period's end."""
    space, cohort, seed = settings.space, settings.cohort, settings.seed
    origin, last = midnight(settings.origin), data_end(space, cohort, seed)
    end = origin + timedelta(settings.days)
    if end > last:
        raise InputError(
            f"The test period runs to {end - timedelta(1):%Y-%m-%d}, past the data, which ends on "
            f"{last - timedelta(1):%Y-%m-%d}. Give an earlier --origin, or add data."
        )
    try:
        past = select_history(space, cohort, origin, origin, seed)
        later = select_history(space, cohort, end, origin, seed, profiles_before=origin)
    except InputError as error:
        raise InputError(
            f"{error} (The origin is {origin:%Y-%m-%d}; --since and --origin choose the dates.)"
        ) from error
    return trim_history(past, midnight(settings.since)), later


def _set_up(settings: ReproduceSettings, trial: Trial) -> str:
    paper, last = settings.paper, settings.origin + timedelta(settings.days - 1)
    cap = f" of at most {paper.steps:,} batches" if paper.steps else ""
    behaviour = load_groups(trial.groups).centres.behaviour
    grouped = "profiles and behaviour" if behaviour else "profiles alone"
    return (
        f"Learned from {settings.since} on, and tested from {settings.origin} to {last}. Each of "
        f"the paper's networks had {counted(paper.epochs, 'epoch')}{cap}. Users are "
        f"grouped by their {grouped}."
    )
