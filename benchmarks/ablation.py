"""What user groups and repository embeddings add to count-first's LSTM.

    python benchmarks/ablation.py WORKSPACE --origin 2025-12-11

Each variant trains before the origin. Its losses are nats for one later event, given the real
events before it, as the mean over seeds. All variants are scored on the same targets.
"""

from collections import defaultdict
from datetime import timedelta

import numpy as np
import torch
from pace import SETTINGS
from split import Split, split_parser

from models.history.history import History
from models.history.vocabulary import UNKNOWN_GROUP
from models.repos.embeddings import fit_embeddings
from models.repos.settings import GraphSettings
from models.simulator.events.network import EventNetwork
from models.simulator.events.sequences import Sequences
from models.simulator.events.training import EventModule, Examples, fit_events
from models.users.groups import fit_groups
from models.users.settings import GroupSettings

BATCHES = 100
WHOLE, NO_GROUPS, NO_EMBEDDINGS = "count-first", "Without groups", "Without embeddings"
UNTRAINED = "Untrained: even times, and the repository's past mix of groups"


def variants(
    history: History, groups: np.ndarray, activity: np.ndarray, vectors: np.ndarray
) -> dict[str, Sequences]:
    return {
        WHOLE: Sequences(history, groups, activity, vectors),
        NO_GROUPS: Sequences(history, np.full_like(groups, UNKNOWN_GROUP), 0 * activity, vectors),
        NO_EMBEDDINGS: Sequences(history, groups, activity, 0 * vectors),
    }


@torch.inference_mode()
def losses(network: EventNetwork, later: History, sequences: Sequences, origin: int) -> np.ndarray:
    examples, rng = Examples(later, sequences), np.random.default_rng(0)
    weights, module = examples.weights(origin, later.origin), EventModule(network.eval())
    batches = (examples.draw(weights, origin, later.origin, rng) for _ in range(BATCHES))
    return np.mean([module.losses(batch).numpy() for batch in batches], axis=0)


def main() -> None:
    parser = split_parser(__doc__)
    parser.add_argument("--days", type=int, default=192, help="of events to score")
    parser.add_argument("--seeds", type=int, default=3, help="from --seed on")
    arguments = parser.parse_args()
    split, found = Split(arguments.workspace, arguments.origin), defaultdict(list)
    past, later = split.past, split.history(split.origin + timedelta(arguments.days))
    torch.set_num_threads(1)
    for seed in range(arguments.seed, arguments.seed + arguments.seeds):
        users = fit_groups(past, GroupSettings(), seed)
        repos = fit_embeddings(past, GraphSettings(), seed)
        before, after = (
            variants(each, users.at_first_sight(each, past), users.activity, repos.of(each))
            for each in (past, later)
        )
        for name, sequences in before.items():
            network, _ = fit_events(past, sequences, SETTINGS, seed)
            found[name].append(losses(network, later, after[name], past.origin))
        blank = EventNetwork(torch.tensor(users.activity), GraphSettings().size, SETTINGS.width)
        found[UNTRAINED].append(losses(blank, later, after[WHOLE], past.origin))

    print("| Variant | Delay | Type | Group |\n|---|--:|--:|--:|")
    for name, runs in found.items():
        pairs = zip(np.mean(runs, axis=0), np.ptp(runs, axis=0) / 2, strict=True)
        cells = [f"{mean:.3f} ± {half_range:.3f}" for mean, half_range in pairs]
        print(f"| {name} |", " | ".join([*cells[:2], "" if name == NO_GROUPS else cells[2]]), "|")


if __name__ == "__main__":
    main()
