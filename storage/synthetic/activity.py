"""Generates events with the shape of GitHub's: heavy tails, bursts, a working week, dormancy."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time

import numpy as np
import polars as pl
from numpy.random import Generator

from storage.errors import InputError
from storage.schema import EVENTS, TIME
from storage.synthetic import catalogue
from storage.synthetic.episodes import (
    DAY_SECONDS,
    EPISODES,
    FOUNDING,
    HOUR_SECONDS,
    STEPS,
    WORK,
    Episode,
    Step,
)
from storage.synthetic.population import BOTS, Population

# The real archive was healthy from 2022 to May 2025, so no known collapse applies from here.
START = date(2023, 1, 1)
EVENTS_PER_REPO_DAY = 1.5


def generate(
    repos: int, days: int, seed: int = 0, start: date = START, events: int | None = None
) -> pl.DataFrame:
    """Return made-up events, as EVENTS in time order. `events` is the rough total wanted."""
    if repos < 1 or days < 1:
        raise InputError(f"Cannot generate {repos} repositories over {days} days: give 1 or more.")
    random = np.random.default_rng(seed)
    total = EVENTS_PER_REPO_DAY * repos * days if events is None else events
    population = Population.draw(repos, days, total, random)
    rows = pl.concat(_parts(population, start, days, total, random))
    rows = rows.filter(pl.col("second") < days * DAY_SECONDS).sort("second", maintain_order=True)
    return _as_events(rows, population, start)


def _parts(
    population: Population, start: date, days: int, total: float, random: Generator
) -> Iterator[pl.DataFrame]:
    team, outside = population.pace(start, days, random)
    episodes = total / sum(episode.share * episode.mean_events for episode in EPISODES)

    new = np.flatnonzero(population.born >= 0)
    founded = population.born[new] * DAY_SECONDS + random.integers(0, DAY_SECONDS, len(new))
    # A repository with no event at all would be unknown to the store.
    old = np.flatnonzero(population.born < 0)
    pushed = random.integers(0, days * DAY_SECONDS, len(old))
    yield _rows(FOUNDING, new, founded, population.founders(new))
    yield _rows(WORK.steps[0], old, pushed, population.founders(old))
    for episode in EPISODES:
        pace = outside if episode.author == "visitor" else team
        repo, second = _beginnings(episode, episodes * episode.share, pace, population, random)
        yield from _play(episode, repo, second, population, random)


def _beginnings(
    episode: Episode, expected: float, pace: np.ndarray, population: Population, random: Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return the repository and the second at which each episode begins."""
    counts = random.poisson(pace.ravel() * (expected / (float(pace.sum()) or 1)))
    cells = np.flatnonzero(counts)
    day, repo = np.divmod(np.repeat(cells, counts[cells]), pace.shape[1])
    spread = {"visitor": 6.0, "member": 3.0, "bot": 0.05}[episode.author]
    hour = random.normal(population.noon[repo], spread) % 24
    return repo, day * DAY_SECONDS + hour * HOUR_SECONDS


def _play(
    episode: Episode, repo: np.ndarray, clock: np.ndarray, people: Population, random: Generator
) -> Iterator[pl.DataFrame]:
    author = people.actors(episode.author, repo, random)
    for step in episode.steps:
        going = np.flatnonzero(random.random(len(repo)) < step.chance)
        while len(going):
            clock[going] += step.delay * random.lognormal(0, 1.1, len(going))
            if step.role == "author":
                actor = author[going]
            else:
                actor = people.actors(step.role, repo[going], random)
            yield _rows(step, repo[going], clock[going], actor)
            going = going[random.random(len(going)) > 1 / step.repeats]


def _rows(step: Step, repo: np.ndarray, second: np.ndarray, actor: np.ndarray) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "step": np.full(len(repo), STEPS.index(step), np.uint8),
            "repo": repo.astype(np.uint32),
            "second": second.astype(np.int64),
            "actor_id": actor.astype(np.int64),
        }
    )


def _as_events(rows: pl.DataFrame, population: Population, start: date) -> pl.DataFrame:
    index = np.arange(len(population.owner))
    repos = pl.DataFrame(
        {"id": index + 1, "owner": population.owner, "founder": population.founders(index)}
    )
    names = repos.select(catalogue.repo_name(*map(pl.col, repos.columns))).to_series()
    actor_id = pl.col("actor_id")
    actors = rows.select(actor_id.unique().sort()).with_columns(
        actor=pl.when(actor_id <= BOTS)
        .then(pl.format("synthetic-helper-{}[bot]", actor_id))
        .otherwise(catalogue.login(actor_id))
    )
    origin = int(datetime.combine(start, time(), UTC).timestamp())

    # Gathering shares the text between rows, where formatting each row would copy it.
    def of_step(field: str) -> pl.Series:
        values = pl.Series([getattr(step, field) for step in STEPS], dtype=pl.String)
        return values.gather(rows["step"])

    return rows.select(
        event_id=pl.int_range(1, pl.len() + 1),
        type=of_step("type"),
        created_at=((pl.col("second") + origin) * 1_000_000).cast(TIME),
        repo_id=pl.col("repo") + 1,
        repo=names.gather(rows["repo"]),
        actor_id=actor_id,
        actor=actors["actor"].gather(actors["actor_id"].search_sorted(rows["actor_id"])),
        action=of_step("action"),
        ref_type=of_step("ref_type"),
    ).cast(EVENTS)
