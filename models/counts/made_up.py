"""Histories that users have and a corpus may lack, made up so that pretraining meets them."""

from dataclasses import replace

import numpy as np

from models.counts.daily import DailyCounts
from models.history.observed import Observed
from models.history.vocabulary import DAY_SECONDS, N_TYPES

STEADY_REPOS, STEADY_DAYS, STEADY_FIRST_DAY = 300, 1500, 16_000
DAYS_A_LEVEL = 500


def split_types(counts: DailyCounts, repos: np.ndarray, rng: np.random.Generator) -> DailyCounts:
    """Deal the events of `repos` out to all ten types, which then rise and fall together.

    Without this, the network takes the ten types of GH Archive for ten independent witnesses.
    """
    observed = counts.observed
    covered = np.zeros((observed.scope[-1] + 1, N_TYPES), bool)
    np.logical_or.at(covered, observed.scope, observed.seen[:, :N_TYPES])
    drawn = (rng.random((len(covered), N_TYPES, N_TYPES)) * covered[:, None]).argmax(axis=2)
    parent = np.where(covered, np.arange(N_TYPES), drawn)  # [scopes, types]: whose events each gets
    seen = observed.seen.copy()
    seen[:, :N_TYPES] = np.take_along_axis(observed.seen, parent[observed.scope], axis=1)

    rows = counts.rows()
    repo, kind, day, count = (column[np.isin(rows[0], repos)] for column in rows)
    scope = observed.repo_scope[repo]
    usual = rng.lognormal(0, 1, parent.shape)[scope] * (parent[scope] == kind[:, None])
    share = usual * rng.lognormal(0, 0.7, usual.shape) + 1e-12
    dealt = rng.multinomial(count, share / share.sum(axis=1, keepdims=True))
    row, kind = np.nonzero(dealt)
    return DailyCounts.from_rows(
        repo[row], kind, day[row], dealt[row, kind], counts.birth, replace(observed, seen=seen)
    )


def steady_counts(kinds: np.ndarray, rng: np.random.Generator) -> DailyCounts:
    """Make repositories of some `kinds`, as Poisson noise about a level that seldom moves."""
    repos = np.arange(STEADY_REPOS)
    seen = np.zeros((STEADY_REPOS, 2, N_TYPES + 1), bool)  # observed from the first day to the last
    seen[:, 0, kinds] = rng.random((STEADY_REPOS, len(kinds))) < rng.random((STEADY_REPOS, 1))
    seen[repos, 0, rng.choice(kinds, STEADY_REPOS)] = seen[:, 0, -1] = True
    repo, kind = np.nonzero(seen[:, 0, :N_TYPES])

    shape = (STEADY_REPOS, STEADY_DAYS)
    changes = (rng.random(shape) < 1 / DAYS_A_LEVEL) * rng.normal(0, 0.5, shape)
    level = rng.normal(0, 1.2, (STEADY_REPOS, 1)) + changes.cumsum(axis=1)
    daily = rng.poisson(np.exp(level[repo] + rng.normal(0, 0.6, (len(repo), 1))))
    series, day = np.nonzero(daily)
    starts = np.tile([0, (STEADY_FIRST_DAY + STEADY_DAYS) * DAY_SECONDS], STEADY_REPOS)
    observed = Observed(repos, repos.repeat(2), starts, seen.reshape(-1, N_TYPES + 1))
    birth = np.full(STEADY_REPOS, STEADY_FIRST_DAY)
    return DailyCounts.from_rows(
        repo[series], kind[series], STEADY_FIRST_DAY + day, daily[series, day], birth, observed
    )
