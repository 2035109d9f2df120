"""Recursive argmax decoding, for many repositories at once."""

from collections.abc import Iterator

import numpy as np

from models.history.tokens import Tokens, Triples
from models.history.vocabulary import MARKER, MONTH_SECONDS, N_TYPES, NO_GROUP
from models.paper.network import PaperNetwork
from models.paper.windows import TokenWindows
from models.runs import runs
from models.simulator.paths import Paths

BLOCK = 512
MOST_REPEATS = 5
EVENTS_A_PART = 2_000_000


def _blocks(items: np.ndarray) -> list[np.ndarray]:
    return np.split(items, range(BLOCK, len(items), BLOCK))


def _decode_block(
    network: PaperNetwork, windows: TokenWindows, repo: np.ndarray, end: int, most: int
) -> Iterator[Paths]:
    last = windows.tokens.last[repo]
    window, time = windows.ending_at(last), windows.tokens.time[last]
    repeats = np.zeros(len(repo), np.int64)
    for _ in range(most):
        if not len(repo):
            return
        token = network.predict(windows.describe(repo, window))
        repeats = np.where(token.delay == window.delay[:, -1], repeats + 1, 1)
        time = time + token.delay
        live = (time < end) & (repeats <= MOST_REPEATS)
        moved = (np.column_stack([old[:, 1:], new]) for old, new in zip(window, token, strict=True))
        window, token = Triples(*moved).take(live), token.take(live)
        repo, time, repeats = repo[live], time[live], repeats[live]
        yield Paths(repo, np.zeros_like(repo), token.type, token.group, time)


def decode(network: PaperNetwork, windows: TokenWindows, end: int, most: int) -> Iterator[Paths]:
    """Yield the one path of each repository, of at most `most` tokens.

    The clock starts at the last token. The network reads what it decodes before the origin, but
    that is no part of the path.
    """
    history = windows.history
    for repos in _blocks(history.live):
        tokens = Paths.joined(_decode_block(network, windows, repos, end, most))
        events = tokens.take((tokens.type < N_TYPES) & (tokens.time >= history.origin))
        yield events.take(history.forecast_types[events.repo, events.type]).in_order()


def repeated(part: Paths, paths: int) -> Iterator[Paths]:
    """Yield one path under every path number, in bounded parts that split no repository."""
    repos, events = np.unique(part.repo, return_counts=True)
    for run in runs(events * paths / EVENTS_A_PART):
        yield part.take(np.isin(part.repo, repos[run])).repeated(1, paths)


def predict_each(
    network: PaperNetwork, windows: TokenWindows, tokens: Tokens, last: np.ndarray
) -> Triples:
    """Predict the token after each of `last`, which are numbers in `tokens`.

    `tokens` has markers. A network without them predicts from the last event, and a long delay then
    stands for a marker.
    """
    own = last if windows.variant.marker else (tokens.type != MARKER).cumsum()[last] - 1
    parts = [network.predict(windows.steps(block)) for block in _blocks(own)]
    kind, group, delay = (np.concatenate(field) for field in zip(*parts, strict=True))
    delay = (delay - (tokens.time[last] - windows.tokens.time[own])).clip(0)
    silent = delay > MONTH_SECONDS
    kind[silent], group[silent], delay[silent] = MARKER, NO_GROUP, MONTH_SECONDS
    return Triples(kind, group, delay)
