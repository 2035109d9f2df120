"""The cross-repository inputs: how the whole cohort, and a repository's peers, fared each day."""

from dataclasses import dataclass

import numpy as np

# Peers are sought among the busiest repositories only, so the search is linear in the cohort.
CANDIDATES = 400
PEERS = 30
# A repository's say grows with its level up to this count a bin.
FULL_VOICE = 300.0
# Shrinks an average of quiet repositories toward no surprise.
PRIOR_VOICE = 30.0


@dataclass(frozen=True)
class Peers:
    """`links[repo, candidate]` is 1 for the candidates whose good and bad days match a repo's."""

    candidates: np.ndarray
    links: np.ndarray

    @classmethod
    def find(cls, surprise: np.ndarray, anchor: np.ndarray) -> "Peers":
        voice = _voice(surprise, anchor)
        size = np.nansum(np.expm1(anchor), axis=(1, 2))
        candidates = np.argsort(-size, kind="stable")[:CANDIDATES]
        own = np.nansum(surprise - _average(np.ones((1, len(voice)), "f"), surprise, voice), axis=2)
        own -= own.mean(axis=1, keepdims=True)
        own /= np.linalg.norm(own, axis=1, keepdims=True) + 1e-6
        likeness = own @ own[candidates].T
        likeness[candidates, np.arange(len(candidates))] = -np.inf
        closest = np.argsort(-likeness, axis=1, kind="stable")[:, : min(PEERS, len(candidates) - 1)]
        links = np.zeros_like(likeness)
        np.put_along_axis(links, closest, 1, axis=1)
        return cls(candidates, links)

    def surprises(self, surprise: np.ndarray, anchor: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The cohort's, [1, day, signal], and the peers', [repo, day, signal]."""
        voice = _voice(surprise, anchor)
        return (
            _average(np.ones((1, len(voice)), "f"), surprise, voice),
            _average(self.links, surprise[self.candidates], voice[self.candidates]),
        )


def _voice(surprise: np.ndarray, anchor: np.ndarray) -> np.ndarray:
    return np.where(np.isfinite(surprise), np.expm1(anchor).clip(max=FULL_VOICE), 0)


def _average(links: np.ndarray, surprise: np.ndarray, voice: np.ndarray) -> np.ndarray:
    total = np.tensordot(links, np.nan_to_num(surprise) * voice, axes=1)
    return total / (np.tensordot(links, voice, axes=1) + PRIOR_VOICE)
