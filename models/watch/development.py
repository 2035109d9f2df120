"""The chance of no development in 90 days: a rule of thumb, corrected by the cohort's own past."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit

from models.history.vocabulary import DAY_SECONDS
from models.watch.activity import Activity, Marks
from models.watch.names import QUIET_DAYS

HORIZON = QUIET_DAYS * DAY_SECONDS
LAGS = (14, 30, QUIET_DAYS, 180, 365, 730, 1825)
QUARTERS = 20
MOSTLY = 0.8  # the share of a window that must have been observed for it to count as quiet
STEP = 30 * DAY_SECONDS
EXAMPLE_ORIGINS = 120
MAX_EXAMPLES = 60_000
HALF_LIFE_DAYS = 1000
PENALTY = 60.0


@dataclass(frozen=True)
class Pasts:
    """What lay before some origins. Each row is one repository at one origin."""

    repo: np.ndarray
    time: np.ndarray
    channel: np.ndarray
    days: np.ndarray  # [rows, lags] with development
    seen: np.ndarray  # [rows, lags], days observed
    idle: np.ndarray  # observed days since the last development, or since birth
    quarters: np.ndarray  # [rows, quarters], latest first: 1 if quiet, 0 if not, NaN if unknown

    @classmethod
    def of(cls, activity: Activity, repo: np.ndarray, time: np.ndarray) -> "Pasts":
        """Only the rows whose repository existed, and could be seen to be developed."""
        channel = activity.channel(repo, time)
        keep = (channel >= 0) & (activity.history.birth[repo] < time)
        repo, time, channel = repo[keep], time[keep], channel[keep]

        def since(days: tuple[int, ...] | range) -> tuple[np.ndarray, np.ndarray]:
            starts = [time - lag * DAY_SECONDS for lag in days]
            return (
                np.column_stack([activity.development.between(repo, at, time) for at in starts]),
                np.column_stack([activity.days_seen(repo, channel, at, time) for at in starts]),
            )

        busy, seen = map(np.diff, since(range(0, (QUARTERS + 1) * QUIET_DAYS, QUIET_DAYS)))
        quarters = np.where(seen >= QUIET_DAYS / 2, busy == 0, np.nan)
        idle = activity.days_seen(repo, channel, activity.development.last(repo, time), time)
        return cls(repo, time, channel, *since(LAGS), idle, quarters)

    def quiet_share(self, memory: float, doubt: float) -> np.ndarray:
        """Of the repository's own quarters, each weighing `memory` times the one after it."""
        weight = memory ** np.arange(QUARTERS) * ~np.isnan(self.quarters)
        quiet = np.nansum(self.quarters * weight, axis=1)
        return (quiet + doubt) / (weight.sum(axis=1) + 2 * doubt)

    def outcomes(self, activity: Activity) -> tuple[np.ndarray, np.ndarray]:
        """Whether the next 90 days had no development, and whether they were observed."""
        window = self.time, self.time + HORIZON
        seen = activity.days_seen(self.repo, self.channel, *window)
        return activity.development.between(self.repo, *window) == 0, seen >= MOSTLY * QUIET_DAYS


def _rule_of_thumb(pasts: Pasts) -> np.ndarray:
    """Log odds: the mean of a gamma-Poisson zero at the own rate and the own share of quarters."""
    memory = np.array([{QUIET_DAYS: 1, 365: 0.5, 730: 0.25}.get(lag, 0) for lag in LAGS])
    expected = (pasts.days @ memory + 0.15) / (pasts.seen @ memory + 20) * QUIET_DAYS
    own = pasts.quiet_share(0.8, 0.3)
    # Days of development come in runs, so they count for less than independent ones.
    return (logit((1 + expected / 2.5) ** -2.5) + logit(own)) / 2


def _features(activity: Activity, pasts: Pasts) -> np.ndarray:
    repo, time = pasts.repo, pasts.time
    born, last = activity.history.birth[repo], activity.development.last(repo, time)

    def rates(marks: Marks) -> np.ndarray:
        days = [marks.between(repo, time - lag * DAY_SECONDS, time) for lag in LAGS]
        return np.log((np.column_stack(days) + 0.5) / (pasts.seen + 15) * QUIET_DAYS)

    def days_since(then: np.ndarray) -> np.ndarray:
        return np.log1p(activity.days_seen(repo, pasts.channel, then, time))

    uses = (activity.use, activity.talk, activity.proposals)
    waiting = [
        activity.proposals.between(
            repo, np.maximum(last + DAY_SECONDS, time - lag * DAY_SECONDS), time
        )
        for lag in (7, 30, LAGS[-1])
    ]
    odds = _rule_of_thumb(pasts)
    features = np.column_stack(
        [
            np.ones(len(repo)),
            odds,
            rates(activity.development),
            *(rates(marks.daily) for marks in uses),
            *(logit(pasts.quiet_share(memory, 0.3)) for memory in (0.7, 0.93)),
            *map(days_since, (last, activity.development.last(repo, time, 3), born)),
            days_since(activity.talk.last(repo, time)),
            *np.log1p(waiting),
            last < 0,
        ]
    )
    # The same sign means one thing in a busy repository and another in a quiet one.
    return np.column_stack([features, features * 2 * np.tanh(odds / 3)[:, None]])


@dataclass(frozen=True)
class Examples:
    """Observed windows of the past, a month apart, with what was known at their starts."""

    pasts: Pasts
    features: np.ndarray
    quiet: np.ndarray
    observed: np.ndarray

    @classmethod
    def of(cls, activity: Activity, seed: int) -> "Examples":
        history = activity.history
        starts = history.origin - HORIZON - STEP * np.arange(EXAMPLE_ORIGINS)
        lived = (-starts).searchsorted(-history.birth)  # [repos]: how many starts follow birth
        pick = np.arange(lived.sum())
        if len(pick) > MAX_EXAMPLES:
            pick = np.sort(np.random.default_rng(seed).choice(pick, MAX_EXAMPLES, replace=False))
        repo = lived.cumsum().searchsorted(pick, "right")
        pasts = Pasts.of(activity, repo, starts[pick - (lived.cumsum() - lived)[repo]])
        return cls(pasts, _features(activity, pasts), *pasts.outcomes(activity))

    def weights(self, origin: int) -> np.ndarray:
        """Zero for a window that had not ended by the origin."""
        age = (origin - HORIZON - self.pasts.time) / DAY_SECONDS
        return (self.observed & (age >= 0)) * 0.5 ** (age.clip(0) / HALF_LIFE_DAYS)


def _ridge_logistic(x: np.ndarray, offset: np.ndarray, y: np.ndarray, w: np.ndarray) -> np.ndarray:
    """scikit-learn's has no offset, toward which a fit on few examples must shrink."""

    def loss(beta: np.ndarray) -> tuple[float, np.ndarray]:
        z = offset + x @ beta
        value = PENALTY * beta @ beta / 2 - w @ log_expit(np.where(y, z, -z))
        return value, PENALTY * beta + (w * (expit(z) - y)) @ x

    def curvature(beta: np.ndarray) -> np.ndarray:
        p = expit(offset + x @ beta)
        return PENALTY * np.eye(len(beta)) + (x.T * w * p * (1 - p)) @ x

    start = np.zeros(x.shape[1])
    return minimize(loss, start, jac=True, hess=curvature, method="trust-exact").x


def no_development(activity: Activity, examples: Examples, pasts: Pasts, origin: int) -> np.ndarray:
    """[rows]: the chance for each of `pasts`, learned from the windows that ended by `origin`."""
    weights = examples.weights(origin)
    used = weights > 0
    offset = _rule_of_thumb(examples.pasts)[used]
    beta = _ridge_logistic(examples.features[used], offset, examples.quiet[used], weights[used])
    return expit(_rule_of_thumb(pasts) + _features(activity, pasts) @ beta)
