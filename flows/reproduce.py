"""`reproduce`: the tables and figures of the GitEvolve paper, on the data in the store."""

from datetime import timedelta

import polars as pl
from prefect.futures import PrefectFuture

from flows.pipeline import Trained, paper_inputs, sample, submit_variant, train
from flows.runtime.flow import command_flow
from flows.runtime.output import deliver, output_folder
from flows.settings.reproduce import ReproduceSettings
from flows.settings.simulate import ForecastSettings, SimulatorSettings
from models.evaluation.names import DEFAULT_MODEL, PAPER
from models.paper.variants import UNTRAINED, VARIANTS
from models.users.settings import GroupSettings
from storage.days import midnight
from storage.errors import InputError
from storage.store.store import Store
from tasks.history import select_history
from tasks.paper.analyses import compare_groups, draw_figures
from tasks.paper.decoding import decode_path, decode_untrained, repeat_path
from tasks.paper.experiments import (
    score_count_first_events,
    score_previous_events,
    score_simulation,
    score_variant_events,
)
from tasks.paper.history import trim_history
from tasks.paper.inputs import Trial, paper_groups
from tasks.paper.tables import CAUTION, side_by_side, verdicts, write_tables
from tasks.runtime.outcome import Outcome
from tasks.runtime.stage import Result, gather
from tasks.simulation.files import load_notes
from tasks.simulation.results import Sampled, collect_paths
from tasks.simulation.survey import survey

Results = dict[str, Result]


@command_flow
def reproduce(settings: ReproduceSettings) -> Outcome:
    origin, seed = midnight(settings.origin), settings.seed
    selected, later = _histories(settings)
    surveyed = load_notes(survey(selected, origin, settings.days, settings.paths))
    folder, groups = output_folder(settings, "reproduce"), paper_groups(settings.paper, selected)
    trial = Trial(paper_inputs(settings, selected, origin), later, settings.days)

    # These go first, so that a period with nothing to score fails before any training.
    simulations = _untrained_simulations(settings, trial)
    trained, decoded = _variants(settings, trial)
    simulations |= _simulations(trial, decoded)
    copies = gather([repeat_path.submit(decoded[PAPER], origin, settings.paths)])
    samples = [Sampled(PAPER, origin, selected, copies)]
    singles = [score_previous_events.submit(trial)]
    singles += [score_variant_events.submit(row, trial, model) for row, model in trained.items()]
    if DEFAULT_MODEL in settings.model:
        sampled, networks = _count_first(settings, trial, groups)
        samples.append(sampled)
        singles.append(score_count_first_events.submit(trial, networks.embeddings, networks.events))
        scoring = score_simulation.submit(DEFAULT_MODEL, trial, sampled.shards, settings.paths)
        simulations |= _named({DEFAULT_MODEL: scoring})
    scored = [*simulations.values(), *gather(singles, "Predicting single events")]

    notes = [*_set_up(settings, groups), *Store(settings.space).missing(settings.cohort), *surveyed]
    drawn = {sampled.model: simulations[sampled.model] for sampled in samples}
    writing = [
        write_tables.submit(scored, trained, _set_up(settings, groups)),
        compare_groups.submit(trial.past, groups, seed),
        draw_figures.submit(trial, drawn, seed),
        collect_paths.submit(samples),
    ]
    written = gather(writing, "Writing tables and figures")
    scores = pl.read_parquet(written[0] / "tables.parquet", glob=False)
    files = [file for result in written for file in sorted(result.folder.iterdir())]
    return Outcome(
        [*notes, CAUTION, *verdicts(scores)], side_by_side(scores), deliver(files, folder)
    )


def _histories(settings: ReproduceSettings) -> tuple[Result, Result]:
    """From `since` to the origin, and up to the end of the test period."""
    space, cohort, seed = settings.space, settings.cohort, settings.seed
    origin, last = midnight(settings.origin), Store(space).end(cohort, seed)
    end = origin + timedelta(settings.days)
    if end > last:
        raise InputError(
            f"The test period runs to {end - timedelta(1):%Y-%m-%d}, past the data, which ends on "
            f"{last - timedelta(1):%Y-%m-%d}. Give an earlier --origin, or add data."
        )
    try:
        past, later = (select_history(space, cohort, cut, origin, seed) for cut in (origin, end))
    except InputError as error:
        raise InputError(
            f"{error} (The origin is {origin:%Y-%m-%d}; --since and --origin choose the dates.)"
        ) from error
    return trim_history(past, midnight(settings.since)), later


def _named(futures: dict[str, PrefectFuture[Result]], title: str | None = None) -> Results:
    return dict(zip(futures, gather(futures.values(), title), strict=True))


def _simulations(trial: Trial, decoded: Results) -> Results:
    scoring = {row: score_simulation.submit(row, trial, [path], 1) for row, path in decoded.items()}
    return _named(scoring, "Scoring simulations")


def _untrained_simulations(settings: ReproduceSettings, trial: Trial) -> Results:
    request = (trial.past, trial.days, settings.paper.most_events, settings.seed)
    decoding = {row: decode_untrained.submit(row, *request) for row in UNTRAINED}
    return _simulations(trial, _named(decoding))


def _variants(settings: ReproduceSettings, trial: Trial) -> tuple[Results, Results]:
    """The trained networks, and the paths of those that can simulate."""
    rows: list[str] = [row for row in VARIANTS if row in (PAPER, *settings.model)]
    training = {row: submit_variant(settings, row, trial.past) for row in rows}
    trained = _named(training, "Training the variants")
    decoding = {
        row: decode_path.submit(row, trial.past, model, trial.days, settings.paper.most_events)
        for row, model in trained.items()
        if not VARIANTS[row].single_task
    }
    return trained, _named(decoding, "Decoding")


def _count_first(
    settings: ReproduceSettings, trial: Trial, groups: GroupSettings
) -> tuple[Sampled, Trained]:
    """It gets the paper's groups, so that the groups it predicts are those of the truth."""
    shared = {name: getattr(settings, name) for name in ForecastSettings.model_fields}
    simulator, past = SimulatorSettings(**shared, groups=groups), trial.past
    trained = train(simulator, past.selected, past.origin)
    [sampled] = sample(simulator, trained, {past.origin: past.selected})
    return sampled, trained


def _set_up(settings: ReproduceSettings, groups: GroupSettings) -> list[str]:
    paper, last = settings.paper, settings.origin + timedelta(settings.days - 1)
    cap = f" of at most {paper.steps:,} batches" if paper.steps else ""
    grouped = "profiles and behaviour" if groups.behaviour else "profiles alone"
    return [
        f"Learned from {settings.since} on, and tested from {settings.origin} to {last}. Each of "
        f"the paper's networks had {paper.epochs} epoch{'s' * (paper.epochs > 1)}{cap}. Users are "
        f"grouped by their {grouped}."
    ]
