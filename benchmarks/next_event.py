"""Scores count-first's next event beside EasyTPP's IntensityFree and THP, each on one thread.

    python benchmarks/next_event.py WORKSPACE --origin 2025-12-11

It needs the `benchmarks` extra. All train before the origin. Each then predicts every later event
of the repositories known by then, from the real events before it: its likeliest type and its median
delay. The delay's error is that of log(1 + seconds), with delays cut at a month.
"""

import copy
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from itertools import islice

import numpy as np
import polars as pl
import torch
from easy_tpp.config_factory import ModelConfig
from easy_tpp.model import THP, BaseModel, IntensityFree
from pace import Pace, Trained, train_lstm
from split import Split, split_parser
from torch import Tensor

from models.history.history import History
from models.history.vocabulary import DAY_SECONDS, HOUR_SECONDS, MONTH_SECONDS, N_TYPES
from models.simulator.calendar import fit_clock
from models.simulator.events.following import predict_next
from models.simulator.events.sequences import Sequences
from models.simulator.split import validation_start

CHUNK, CHUNKS_A_BATCH = 48, 32
SCORED_A_CHUNK = 16  # its last events, so that each has at least 32 before it
HALF_LIFE_DAYS = 200
WIDTH = 64
STEPS_A_CHECK, VALIDATION_BATCHES = 80, 12
GRID = np.geomspace(0.05, MONTH_SECONDS, 160)  # seconds
# Each model's unit of time and learning rate.
PEERS = {IntensityFree: (HOUR_SECONDS, 1e-2), THP: (HOUR_SECONDS, 3e-3)}

Predicted = tuple[np.ndarray, np.ndarray]  # types, and delays in seconds


class Chunks:
    """Runs of one repository's events, as EasyTPP's models take them."""

    def __init__(self, history: History, unit: int, rng: np.random.Generator) -> None:
        self.history, self.unit, self.rng = history, unit, rng
        self.first = history.repo.searchsorted(history.repo)
        # Times are whole seconds, and a density would grow without bound at a delay of zero.
        seconds = np.diff(history.time, prepend=0) + 1 - rng.random(len(self.first))
        self.delay = seconds.clip(max=MONTH_SECONDS) / unit
        self.delay[np.unique(self.first)] = 0

    def ending_at(self, last: np.ndarray) -> tuple[dict[str, Tensor], np.ndarray]:
        """A batch padded on the right, and its events' rows."""
        at = np.maximum(last + 1 - CHUNK, self.first[last])[:, None] + np.arange(CHUNK)
        real, at = at <= last[:, None], np.minimum(at, last[:, None])
        since_start = self.history.time[at] - self.history.time[at[:, :1]]
        batch = {
            "time_seqs": torch.tensor(since_start / self.unit).float(),
            "time_delta_seqs": torch.tensor(self.delay[at]).float(),
            "type_seqs": torch.tensor(np.where(real, self.history.type[at], N_TYPES)).long(),
            "seq_non_pad_mask": torch.tensor(real),
            "attention_mask": torch.ones(CHUNK, CHUNK).triu(1).bool().expand(len(last), -1, -1),
        }
        return batch, np.where(real, at, -1)

    def drawn(self, end: int) -> Iterator[dict[str, Tensor]]:
        """Batches of the events before `end`. As for count-first, recent ones weigh more."""
        rows = np.flatnonzero((self.history.time < end) & (self.delay > 0))
        weights = (0.5 ** ((end - self.history.time[rows]) / DAY_SECONDS / HALF_LIFE_DAYS)).cumsum()
        while True:
            picks = weights.searchsorted(self.rng.random(CHUNKS_A_BATCH) * weights[-1])
            yield self.ending_at(rows[picks])[0]


def new_peer(kind: type[BaseModel], chunks: Chunks) -> BaseModel:
    config = ModelConfig(
        hidden_size=WIDTH,
        num_event_types=N_TYPES,
        num_event_types_pad=N_TYPES + 1,
        event_pad_index=N_TYPES,
        model_specs={"num_mix_components": 16},
    )
    logs = np.log(chunks.delay[chunks.delay > 0])
    config.set("mean_log_inter_time", float(logs.mean()))
    config.set("std_log_inter_time", float(logs.std()))
    model = kind(config)
    if kind is THP:  # A random slope over a long delay can leave an intensity with no gradient.
        torch.nn.init.zeros_(model.factor_intensity_decay)
    return model


def train_peer(
    kind: type[BaseModel], past: History, seconds: float, seed: int
) -> tuple[BaseModel, Pace]:
    """As count-first trains: on the early events at a falling rate, keeping the weights that do
    best on the late ones, and then a quarter as long on all."""
    (unit, rate), cut, pace = PEERS[kind], validation_start(past), Pace()
    chunks = Chunks(past, unit, np.random.default_rng(seed))
    torch.manual_seed(seed)
    model = new_peer(kind, chunks)

    def rounds(end: int, seconds: float, rate: float) -> Iterator[None]:
        optimiser, began = torch.optim.Adam(model.parameters(), fused=True), pace.seconds
        batches = chunks.drawn(end)
        while (left := 1 - (pace.seconds - began) / seconds) > 0:
            optimiser.param_groups[0]["lr"] = rate * left
            pace.start()
            for _ in range(STEPS_A_CHECK):
                loss, targets = model.loglike_loss(next(batches))
                optimiser.zero_grad()
                (loss / targets).backward()
                torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
                optimiser.step()
                pace.step(targets)
            yield

    late = replace(past, events=past.events.filter(pl.col("time") >= cut))
    validation = list(islice(Chunks(late, unit, chunks.rng).drawn(past.origin), VALIDATION_BATCHES))
    least, weights, needed = np.inf, {}, 0.0
    for _ in rounds(cut, seconds, rate):
        with torch.no_grad():
            loss = sum(model.loglike_loss(batch)[0].item() for batch in validation)
        if loss < least:
            least, weights, needed = loss, copy.deepcopy(model.state_dict()), pace.seconds
    model.load_state_dict(weights)
    list(rounds(past.origin, needed / 4, rate / 2))
    return model.eval(), pace


@torch.inference_mode()
def predict_peer(model: BaseModel, later: History, targets: np.ndarray, seed: int) -> Predicted:
    """From the intensities, integrated over a grid of delays. EasyTPP's own prediction is a mean of
    sampled delays, which would do worse than the median on this error."""
    unit = PEERS[type(model)][0]
    chunks, grid = (
        Chunks(later, unit, np.random.default_rng(seed)),
        torch.tensor(GRID / unit).float(),
    )
    to_come = later.repo.searchsorted(later.repo[targets], "right") - 1 - targets
    lasts = targets[to_come % SCORED_A_CHUNK == 0]
    kinds, delays = np.zeros((2, len(later.time)))
    for last in np.array_split(lasts, len(lasts) // CHUNKS_A_BATCH + 1):
        batch, at = chunks.ending_at(last)
        events = [batch[name][:, :-1] for name in ("time_seqs", "time_delta_seqs", "type_seqs")]
        intensity = model.compute_intensities_at_sample_times(*events, grid[None, None])
        wanted = (at[:, 1:] > 0) & (at[:, 1:] > last[:, None] - SCORED_A_CHUNK)
        intensity, rows = intensity[wanted], at[:, 1:][wanted]  # [rows, grid, types]
        hazard = (intensity[:, 1:] + intensity[:, :-1]) / 2 * grid.diff()[:, None]
        total = hazard.sum(dim=2).clamp(1e-30)
        reached = total.cumsum(dim=1)
        chance = (total - reached).exp() - (-reached).exp()
        kinds[rows] = (hazard * (chance / total)[..., None]).sum(dim=1).argmax(dim=1).numpy()
        delays[rows] = [np.interp(np.log(2), each, GRID[1:]) for each in reached.numpy()]
    return kinds[targets], delays[targets]


def predict_ours(trained: Trained, split: Split, later: History, targets: np.ndarray) -> Predicted:
    """From the event before each target. Its markers would tell how long the wait is, so they are
    not shown, and a predicted marker is a wrong type."""
    groups = trained.users.at_first_sight(later, split.past)
    sequences = Sequences(
        later, groups, trained.users.activity, trained.repos.of(later), split.past.origin
    )
    last = np.flatnonzero(sequences.tokens.type < N_TYPES)[targets - 1]
    following = predict_next(trained.network, sequences, fit_clock(split.past), last)
    return following.type, following.delay


def main() -> None:
    parser = split_parser(__doc__)
    parser.add_argument("--days", type=int, default=192, help="of events to score")
    parser.add_argument(
        "--seconds", type=float, default=60, help="a peer trains, or as long as count-first did"
    )
    arguments = parser.parse_args()
    split, seed = Split(arguments.workspace, arguments.origin), arguments.seed
    later = split.history(split.origin + timedelta(arguments.days), known_at_origin=True)
    targets = np.flatnonzero(later.time >= split.past.origin)
    gaps = np.diff(later.time, prepend=0)

    def show(name: str, predicted: Predicted, training: str) -> None:
        accuracy = (predicted[0] == later.type[targets]).mean()
        errors = np.subtract(*np.log1p(np.clip([predicted[1], gaps[targets]], 0, MONTH_SECONDS)))
        print(f"| {name} | {accuracy:.4f} | {np.abs(errors).mean():.3f} | {training} |", flush=True)

    torch.set_num_threads(1)
    print(f"{len(targets):,} events of {len(np.unique(later.repo[targets])):,} repositories\n")
    print("| Model | Type accuracy | Log-delay MAE | Training, s | Targets a second |")
    print("|---|--:|--:|--:|--:|")
    trained = train_lstm(split, seed)
    training = f"{trained.seconds:.0f} | {trained.pace.rate:,.0f}"
    show("count-first", predict_ours(trained, split, later, targets), training)
    for kind in PEERS:
        model, pace = train_peer(kind, split.past, max(arguments.seconds, trained.seconds), seed)
        training = f"{pace.seconds:.0f} | {pace.rate:,.0f}"
        show(kind.__name__, predict_peer(model, later, targets, seed), training)
    usual = np.median(
        gaps[(later.time < split.past.origin) & (np.diff(later.repo, prepend=-1) == 0)]
    )
    show(
        "The last type, and the median delay", (later.type[targets - 1], 0 * targets + usual), " | "
    )


if __name__ == "__main__":
    main()
