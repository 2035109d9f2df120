"""Times count-first beside the GitEvolve paper's method, written plainly in torch.

    python benchmarks/speed.py WORKSPACE --origin 2025-12-11

The paper's method is timed for a few seconds only, since its speed does not depend on its weights.
For the same reason, this cohort's inputs are simply padded or cut to the paper's sizes.
count-first's LSTM trains on one thread however many cores there are, as it does in the product.
"""

import multiprocessing
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np
import torch
from loky import cpu_count
from pace import Pace, train_lstm
from split import Split, split_parser
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, one_hot, pad

from models.counts.network import CountNetwork
from models.counts.settings import CountSettings
from models.history.vocabulary import DAY_SECONDS, HOUR_SECONDS, MONTH_SECONDS, N_TOKENS, START
from models.simulator.events.network import EventNetwork
from models.simulator.events.sequences import Sequences
from models.simulator.forecast import Shard, plan_shards, sample_shard

WINDOW, BATCH = 20, 256
GROUPS, ACTIVITY, EMBEDDING = 101, 28, 256
INPUTS = N_TOKENS + 1 + GROUPS + ACTIVITY + EMBEDDING
DAYS = 16


def branch(outputs: int) -> nn.Module:
    hidden = [nn.Linear(150, 128), nn.ReLU(), nn.Dropout(0.5)]
    hidden += [nn.Linear(128, 64), nn.ReLU(), nn.Dropout(0.5)]
    return nn.Sequential(*hidden, nn.Linear(64, outputs))


class Paper(nn.Module):
    def __init__(self, sequences: Sequences) -> None:
        super().__init__()
        self.first = nn.LSTM(INPUTS, 250, batch_first=True)
        self.second = nn.LSTM(250, 150, batch_first=True)
        self.branches = nn.ModuleList(map(branch, (N_TOKENS, 1, GROUPS)))

        self.tokens = tokens = sequences.tokens
        activity = torch.tensor(sequences.activity)
        self.type, self.repo = torch.tensor(tokens.type).long(), torch.tensor(tokens.repo)
        self.group = torch.tensor(tokens.group).long().clamp(max=GROUPS - 1)
        self.delay = (
            torch.tensor(tokens.delay(np.arange(len(tokens))) / HOUR_SECONDS).float().log1p()
        )
        self.activity = pad(activity, (0, ACTIVITY - activity.shape[1], 0, GROUPS - len(activity)))
        self.embeddings = pad(sequences.embeddings, (0, EMBEDDING - sequences.embeddings.shape[1]))

    def inputs(self, kind: Tensor, delay: Tensor, group: Tensor, repo: Tensor) -> Tensor:
        events = [one_hot(kind, N_TOKENS), delay[..., None], one_hot(group, GROUPS)]
        return torch.cat([*events, self.activity[group], self.embeddings[repo]], dim=-1)

    def windows(self, last: np.ndarray) -> Tensor:
        """[windows, 20, 398]: the events up to each of `last`."""
        at = torch.from_numpy(self.tokens.ending_at(last, WINDOW))
        return self.inputs(self.type[at], self.delay[at], self.group[at], self.repo[at])

    def forward(self, windows: Tensor) -> list[Tensor]:
        encoded = self.second(self.first(windows)[0])[0][:, -1]
        return [each(encoded) for each in self.branches]

    def loss(self, targets: Tensor) -> Tensor:
        kind, delay, group = self(self.windows(targets.numpy() - 1))
        loss = (delay[:, 0] - self.delay[targets]).cosh().log().sum()
        for logits, truth in ((kind, self.type), (group, self.group)):
            wanted = one_hot(truth[targets], logits.shape[1]).float()
            loss = loss + binary_cross_entropy_with_logits(logits, wanted, reduction="sum")
        return loss / len(targets)


def train_paper(paper: Paper, seconds: float) -> float:
    optimiser, events = torch.optim.Adam(paper.parameters()), (paper.type != START).nonzero()[:, 0]

    def step() -> int:
        optimiser.zero_grad()
        paper.loss(events[torch.randint(len(events), (BATCH,))]).backward()
        optimiser.step()
        return BATCH

    step()  # The first one sets up the kernels.
    pace = Pace()
    pace.start()
    while pace.seconds < seconds:
        pace.step(step())
    return pace.rate


@torch.inference_mode()
def decode_paper(paper: Paper, seconds: float, repos: np.ndarray) -> int:
    """One repository at a time, the likeliest event each step. A marker counts as an event."""
    events, deadline = 0, time.perf_counter() + seconds
    turns = cycle(torch.tensor(repos)[:, None])
    while time.perf_counter() < deadline:
        repo, elapsed = next(turns), 0.0
        window = paper.windows(paper.tokens.last[repo.numpy()])
        while elapsed < DAYS * DAY_SECONDS and time.perf_counter() < deadline:
            kind, delay, group = paper(window)
            delay = delay[:, 0].clamp(0, np.log1p(MONTH_SECONDS / HOUR_SECONDS))
            event = paper.inputs(kind.argmax(dim=1), delay, group.argmax(dim=1), repo)
            window = torch.cat([window[:, 1:], event[:, None]], dim=1)
            events, elapsed = events + 1, elapsed + delay.expm1().item() * HOUR_SECONDS
    return events


def sample(counts: CountNetwork, lstm: EventNetwork, paths: int, seed: int, shard: Shard) -> int:
    return sum(len(part.repo) for part in sample_shard(counts, lstm, shard, paths, seed))


def events_a_second(pool: Executor, work: Callable[[Any], int], jobs: Iterable[Any]) -> float:
    began = time.perf_counter()
    return sum(pool.map(work, jobs)) / (time.perf_counter() - began)


def start_worker(ready: Any) -> None:
    torch.set_num_threads(1)
    ready.wait()


def main() -> None:
    parser = split_parser(__doc__)
    parser.add_argument("--cores", type=int, default=cpu_count())
    parser.add_argument("--paths", type=int, default=100, help="that count-first samples")
    parser.add_argument("--seconds", type=float, default=6, help="for each timing of the paper's")
    arguments = parser.parse_args()
    split, seed = Split(arguments.workspace, arguments.origin), arguments.seed
    past, all_cores = split.past, sorted({1, arguments.cores})

    def show(task: str, cores: int, theirs: float, ours: float) -> None:
        print(
            f"| {task} | {cores} | {theirs:,.0f} | {ours:,.0f} | {ours / theirs:.1f} |", flush=True
        )

    torch.set_num_threads(1)  # All that the product gives to one network's training.
    trained = train_lstm(split, seed)
    counts = CountNetwork.pretrained(CountSettings().count_weights())
    torch.manual_seed(seed)
    paper = Paper(trained.sequences)
    print("| A second | Cores | The paper's method | count-first | Ratio |\n|---|--:|--:|--:|--:|")
    for cores in all_cores:
        torch.set_num_threads(cores)
        show("Targets trained on", cores, train_paper(paper, arguments.seconds), trained.pace.rate)

    torch.set_num_threads(1)
    spawn = multiprocessing.get_context("spawn")
    plan = partial(plan_shards, past, trained.sequences, DAYS, arguments.paths)
    sampling = partial(sample, counts, trained.network, arguments.paths, seed)
    decoding = partial(decode_paper, paper.eval().share_memory(), arguments.seconds)
    for cores in all_cores:
        with ProcessPoolExecutor(cores, spawn, start_worker, (spawn.Barrier(cores),)) as pool:
            list(pool.map(abs, range(cores)))  # Starting the workers is not timed.
            theirs = events_a_second(pool, decoding, np.array_split(past.live, cores))
            show("Events simulated", cores, theirs, events_a_second(pool, sampling, plan()))


if __name__ == "__main__":
    main()
