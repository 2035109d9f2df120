"""Gives actions to the events of paths, whose numbers of each type are already drawn.

A path's share of openings is a beta variable. Its mean and spread depend on the repository's past
shares and on how busy the path is: a burst far above the usual rate is more often a clear-out than
a wave of reports. The other events are split among the other actions as they were before.
"""

import numpy as np
from scipy.special import expit

from models.actions.past import PastActions
from models.actions.vocabulary import CLOSED, NO_ACTION, OPENED, OTHER, SUBJECTS
from models.actions.weights import WEIGHTS
from models.simulator.paths import Paths

LARGEST_LOG = 7  # no input makes a share certain
OTHERS_CONCENTRATION = 15
# [subjects, actions]: events added to a repository's own, to split those that open nothing.
_OTHERS_PRIOR = np.array([[0, 0.1, 3, 0, 0], [0, 0.05, 0.5, 2.5, 0]])


def share_features(
    counts: np.ndarray, seen: np.ndarray, drawn: np.ndarray, days: int
) -> dict[str, np.ndarray]:
    """Return the features of paths that have `drawn` events of one type in `days`.

    `counts` [paths, memories, actions] and `seen` [paths, memories] are from `PastActions`.
    """
    total, opened = counts[..., :OTHER].sum(axis=2), counts[..., OPENED]
    odds = np.log((opened + 2) / (total - opened + 2))
    usual, usually_opened = ((x / seen.clip(1)).mean(axis=1) * days for x in (total, opened))
    excess, never_closes = (drawn - usual).clip(0) / (drawn + 4), counts[:, -1, CLOSED] == 0
    size = np.log1p(total[:, -1]) / 3
    return {
        "constant": np.ones(len(drawn)),
        "short_odds": odds[:, 0],
        "medium_odds": odds[:, 1],
        "long_odds": odds[:, 2],
        "surprise": np.log((drawn + 1) / (usual + 1)),
        "excess": excess,
        "excess_if_busy": excess * np.log1p(usually_opened),
        "events": np.log1p(drawn),
        "few_events": 1 / drawn,
        "past_events": size,
        "short_odds_if_large": odds[:, 0] * size,
        "medium_odds_if_large": odds[:, 1] * size,
        "long_odds_if_large": odds[:, 2] * size,
        "recent_backlog": np.arcsinh(2 * opened[:, 0] - total[:, 0]) / np.sqrt(drawn),
        "horizon": np.full(len(drawn), np.log(days / 30)),
        "never_closes": never_closes,
        "odds_if_never_closes": never_closes * odds[:, 2],
    }


def beta_parameters(features: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the two parameters of each path's share of openings.

    `features` is [features, paths]. `weights` [2, features] gives the logit of the share's mean and
    the log of its concentration.
    """
    logit, log_concentration = (weights @ features).clip(-LARGEST_LOG, LARGEST_LOG)
    return expit(logit) * np.exp(log_concentration), expit(-logit) * np.exp(log_concentration)


def with_modelled_actions(
    paths: Paths, past: PastActions, days: int, rng: np.random.Generator
) -> Paths:
    """Return the paths with an action for each issue and pull request event, where one is known.

    The paths' repositories are numbered by their rows in `past`.
    """
    action, n = np.full(len(paths.repo), NO_ACTION, np.int8), paths.path.max(initial=0) + 1
    for subject, kind in enumerate(SUBJECTS):
        events = np.flatnonzero(paths.type == kind)
        stream = paths.repo[events] * n + paths.path[events]
        streams, row, drawn = np.unique(stream, return_inverse=True, return_counts=True)
        recorded, counts, seen = (field[streams // n, subject] for field in past)
        # Other actions come and go with the source, so they keep their latest share.
        incidental = _as_shares(counts[:, 0])[:, OTHER]

        features = share_features(counts, seen, (drawn * (1 - incidental)).clip(1), days)
        weights = np.array([WEIGHTS[name][subject] for name in features]).T
        opened = rng.beta(*beta_parameters(np.stack(list(features.values())), weights))
        opened = opened.clip(1e-9, 1 - 1e-9)

        usual = (counts.mean(axis=1) + _OTHERS_PRIOR[subject]) * recorded
        usual[:, [OPENED, OTHER]] = 0
        others = rng.gamma(OTHERS_CONCENTRATION * _as_shares(usual)) + 1e-9 * (usual > 0)
        chances = _as_shares(others) * (1 - opened[:, None])
        chances[:, OPENED] = opened * recorded[:, OPENED]
        chances = _as_shares(chances) * (1 - incidental[:, None])
        chances[:, OTHER] = incidental
        action[events] = _chosen(chances, row, rng)
    return paths._replace(action=action)


def with_recent_actions(paths: Paths, past: PastActions, rng: np.random.Generator) -> Paths:
    """Return the paths with actions at each repository's shares of the last month or so."""
    action = np.full(len(paths.repo), NO_ACTION, np.int8)
    for subject, kind in enumerate(SUBJECTS):
        events = np.flatnonzero(paths.type == kind)
        action[events] = _chosen(past.counts[:, subject, 0], paths.repo[events], rng)
    return paths._replace(action=action)


def _as_shares(weights: np.ndarray) -> np.ndarray:
    return np.asarray(weights / weights.sum(axis=1, keepdims=True).clip(1e-300))


def _chosen(chances: np.ndarray, row: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw an action for each event from its `row` of `chances`. A row of zeros gives none."""
    running = chances.cumsum(axis=1)[row]
    action = (running <= rng.random((len(row), 1)) * running[:, -1:]).sum(axis=1)
    return np.where(running[:, -1] > 0, action, NO_ACTION)
