"""Trains the count head on a corpus, and records how and on what."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch

from models.counts.corpus import HELD_OUT_ONE_IN, Corpus
from models.counts.examples import BATCH, Weeks, WindowSampler
from models.counts.learning import CountModule, scaled_crps
from models.counts.network import CountNetwork
from models.errors import NotEnoughData
from models.pretrained.weights import Weights
from models.seeding import seeded
from models.training import TrainerOptions, fit

STEPS_AN_EPOCH = 100
RATE, DECAY = 3e-3, 0.3
VARIED = 0.25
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
        sampler,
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
