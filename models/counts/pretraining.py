"""Trains the count head on a corpus, and records how and on what."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch

from models.counts.corpus import HELD_OUT_ONE_IN, Corpus
from models.counts.examples import BATCH, Examples, Weeks, WindowSampler, joined
from models.counts.learning import CountModule, scaled_crps
from models.counts.made_up import STEADY_DAYS, split_types, steady_counts
from models.counts.network import CountNetwork
from models.errors import NotEnoughData
from models.history.vocabulary import N_TYPES
from models.pretrained.weights import Weights
from models.seeding import seeded
from models.simulator.learning import Draw
from models.training import TrainerOptions, fit

STEPS_AN_EPOCH = 100
RATE, DECAY = 3e-3, 0.3
VARIED = 0.25
SPLIT_WINDOWS, STEADY_WINDOWS = 48, 24  # of a batch
MOST_SPLIT_REPOS = 1500
VALIDATION_WINDOWS = 5_000


def pretrain(
    corpus: Corpus, epochs: int, seed: int, options: TrainerOptions | None = None
) -> Weights:
    """Train on all but the held-out repositories, which give the card's figures."""
    rng = np.random.default_rng(seed)
    training, held_out = corpus.weeks(False, rng), corpus.weeks(True, rng)
    sampler = WindowSampler(corpus.counts, training, VARIED)
    if sampler.is_empty:
        raise NotEnoughData(
            "No repository of the data has observed days after its first event, so there is "
            "nothing to train on. Add data, or give a later --before."
        )
    with seeded(seed):
        network, untrained = CountNetwork(), CountNetwork().eval()
    module = CountModule(network, RATE, DECAY)
    fit(
        module,
        with_made_up(sampler, rng),
        [],
        steps=STEPS_AN_EPOCH,
        epochs=epochs,
        patience=1,
        seed=seed,
        options=options,
    )

    seen = corpus.repos[np.unique(training.repo)]
    sources = [
        {
            "source": name,
            "repositories": seen.filter(source=name).height,
            "from": str(repos["first_day"].min()),
            "to": str(repos["last_day"].max()),
        }
        | _validation(corpus, held_out, name, network, untrained)
        for (name,), repos in corpus.repos.group_by("source", maintain_order=True)
    ]
    card = {
        "model": "The count head of GitEvolve's count-first simulator.",
        "parameters": sum(weight.numel() for weight in network.parameters()),
        "training": {"seed": seed, "steps": epochs * STEPS_AN_EPOCH, "windows_a_step": BATCH},
        "held_out": f"One repository in {HELD_OUT_ONE_IN}, chosen by its name.",
        "sources": sources,
    }
    return Weights(network.to_arrays(), card, seen.select("repo", "first_day", "last_day"))


def with_made_up(real: WindowSampler, rng: np.random.Generator) -> Draw:
    """Return what draws batches of real windows, with some of ten types and some steady ones."""
    counts, weeks = real.counts, real.weeks
    repos = rng.permutation(np.unique(weeks.repo))[:MOST_SPLIT_REPOS]
    their_weeks = replace(weeks, weight=weeks.weight * np.isin(weeks.repo, repos))
    split = WindowSampler(split_types(counts, repos, rng), their_weeks, VARIED)
    calm = steady_counts(counts.kinds, rng)
    steady = WindowSampler(calm, Weeks.of(calm, calm.birth, calm.birth + STEADY_DAYS, rng), VARIED)

    def draw(rng: np.random.Generator) -> Examples:
        inputs, outcomes = split(rng, SPLIT_WINDOWS)
        unnamed = inputs._replace(kind=torch.full_like(inputs.kind, N_TYPES))
        others = BATCH - SPLIT_WINDOWS - STEADY_WINDOWS
        return joined([real(rng, others), (unnamed, outcomes), steady(rng, STEADY_WINDOWS)])

    return draw


def _validation(
    corpus: Corpus, weeks: Weeks, source: str, network: CountNetwork, untrained: CountNetwork
) -> dict[str, Any]:
    """One source's held-out repositories, and the CRPS on them over the untrained network's."""
    inside = (corpus.repos["source"] == source).to_numpy()[weeks.repo]
    sampler = WindowSampler(corpus.counts, replace(weeks, weight=weeks.weight * inside), 0)
    if sampler.is_empty:
        return {"held_out": 0, "error": None}
    inputs, counts = sampler(np.random.default_rng(0), VALIDATION_WINDOWS)
    with torch.inference_mode():
        after, before = (scaled_crps(n(inputs), inputs, counts).sum() for n in (network, untrained))
    return {
        "held_out": len(np.unique(weeks.repo[inside])),
        "error": round(float(after / before), 3),
    }
