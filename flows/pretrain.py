"""`pretrain`: weights for the other commands to start from.

tables, corpus folders, the store -> data sets of daily counts -> each model's weights and card
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from prefect.futures import PrefectFuture

from flows.runtime.flow import command_flow
from flows.runtime.output import deliver, output_folder
from flows.settings.pretrain import PretrainSettings
from storage.days import midnight
from storage.errors import InputError
from storage.store.store import Store
from storage.tables.repos import read_repo_list
from tasks.history import data_end, select_history
from tasks.popularity.pretraining import pretrain_popularity
from tasks.pretraining.counts import pretrain_counts
from tasks.pretraining.datasets import DataFiles, read_data, read_store
from tasks.runtime.futures import gather
from tasks.runtime.result import Result
from tasks.watch.pretraining import pretrain_risk


@dataclass(frozen=True)
class Pretraining:
    """What `pretrain` returns."""

    cards: dict[str, dict[str, Any]]  # by model: the content of its JSON file
    files: list[Path]


@command_flow
def pretrain(settings: PretrainSettings) -> Pretraining:
    """Train weights on many repositories, for the other commands to start from."""
    pretrainers: dict[str, Callable[..., PrefectFuture[Result]]] = {
        "counts": partial(pretrain_counts.submit, epochs=settings.epochs, device=settings.device),
        "popularity": pretrain_popularity.submit,
        "risk": pretrain_risk.submit,
    }
    datasets, models = _datasets(settings), list(dict.fromkeys(settings.model))
    trained = gather([pretrainers[model](datasets, seed=settings.seed) for model in models])
    arrays, cards = (
        [result / f"{model}.{suffix}" for model, result in zip(models, trained, strict=True)]
        for suffix in ("npz", "json")
    )
    return Pretraining(
        {card.stem: json.loads(card.read_text(encoding="utf-8")) for card in cards},
        deliver(sorted([*arrays, *cards]), output_folder(settings, "pretrain"), settings),
    )


def _datasets(settings: PretrainSettings) -> list[Result]:
    """Read every source, without the repositories and the days that are to be left out."""
    left_out = sorted({repo for file in settings.leave_out for repo in read_repo_list(file)})
    if missing := [path for path in settings.data if not path.exists()]:
        raise InputError(f"{missing[0]} does not exist. Give --data a table or a corpus folder.")
    reading = [
        read_data.submit(DataFiles.at(path), left_out, settings.before)
        for path in dict.fromkeys(settings.data)
    ]
    if settings.store or not settings.data:
        space, cohort, seed = settings.space, settings.cohort, settings.seed
        end = data_end(space, cohort, seed)
        end = min(end, midnight(settings.before)) if settings.before else end
        history = select_history(space, cohort, end, end, seed)
        reading.append(read_store.submit(history, space, Store(space).version(), end, left_out))
    return gather(reading, "Reading the data")
