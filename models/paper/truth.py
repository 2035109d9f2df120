"""What happened in the test period. Every model is scored against this one truth."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
import polars as pl

from models.errors import NotEnoughData
from models.evaluation.window import Window
from models.history.history import History
from models.history.observed import ANY
from models.history.tokens import Tokens, Triples, tokenize
from models.history.vocabulary import N_TYPES
from models.simulator.paths import Paths

OBSERVED_SHARE = 0.9


def _continued(window: Window) -> tuple[History, np.ndarray]:
    """Return the past's repositories up to the period's end, and those that can be scored."""
    past, later = window.past, window.later
    observed = replace(later.observed, repo_scope=later.observed.repo_scope[window.number])
    start, end = (np.full(len(window.scored), history.origin) for history in (past, later))
    seen = observed.between(window.scored, start, end)[:, ANY]
    repos = window.scored[seen >= OBSERVED_SHARE * (end - start)]
    new = later.events.filter(pl.col("time") >= past.origin).with_columns(
        pl.col("repo").replace_strict(
            window.number[repos], repos, default=-1, return_dtype=pl.Int32
        )
    )
    new = new.filter(pl.col("repo") >= 0)
    new = new.filter(window.types[new["repo"].to_numpy(), new["type"].to_numpy()])
    events = pl.concat([past.events, new]).sort("repo", "time", maintain_order=True)
    return History(later.origin, past.repos, events, observed, later.profiles), repos


class Truth:
    """The tokens of the test period. `sequences` has their repo, time, type, group and delay."""

    def __init__(
        self, past: History, later: History, groups_of: Callable[[History], np.ndarray]
    ) -> None:
        self.past, self.window = past, Window(past, later)
        self.history, self.repos = _continued(self.window)
        self.groups = groups_of(self.history)
        self.tokens = tokenize(self.history, self.groups)
        self.targets = self._inside(self.tokens)
        if not (self.tokens.type[self.targets] < N_TYPES).any():
            raise NotEnoughData(
                "No event was observed in the test period. See `gitevolve status`, then choose "
                "another --origin."
            )
        self.sequences = self._sequences(self.tokens, self.targets)

    def _inside(self, tokens: Tokens) -> np.ndarray:
        return np.flatnonzero((tokens.time >= self.past.origin) & np.isin(tokens.repo, self.repos))

    @staticmethod
    def _sequences(tokens: Tokens, at: np.ndarray) -> pl.DataFrame:
        triples = Triples.of(tokens, at)._asdict()
        return pl.DataFrame({"repo": tokens.repo[at], "time": tokens.time[at], **triples})

    def simulated(self, path: Paths) -> pl.DataFrame:
        """Turn one path for each repository into sequences, with markers put as in the truth."""
        last = self.past.events.unique("repo", keep="last", maintain_order=True)
        known = last.select("repo", "type", "time", group=0).cast(pl.Int64)
        new = (
            pl.DataFrame(self.window.observed(path)._asdict()).select(known.columns).cast(pl.Int64)
        )
        events = pl.concat([known, new]).sort("repo", "time", maintain_order=True)
        tokens = tokenize(replace(self.history, events=events), events["group"].to_numpy())
        return self._sequences(tokens, self._inside(tokens))

    def predicted(self, tokens: Triples) -> pl.DataFrame:
        """Turn one prediction for each of `targets` into sequences."""
        return self.sequences.with_columns(**tokens._asdict())


def median_path(parts: Iterable[Paths], paths: int) -> Paths:
    """Return one path of median length for each repository, since the paper's metrics take one."""
    chosen = []
    for part in parts:
        repos, row = np.unique(part.repo, return_inverse=True)
        lengths = np.bincount(row * paths + part.path, minlength=len(repos) * paths)
        middle = lengths.reshape(-1, paths).argsort(axis=1, kind="stable")[:, (paths - 1) // 2]
        chosen.append(part.take(part.path == middle[row]))
    return Paths.joined(chosen)
