"""The chance of no development: a pretrained network's, adapted by the cohort's own past."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from models.history.vocabulary import DAY_SECONDS
from models.watch.activity import DevelopmentLog
from models.watch.cases import HORIZONS, Cases
from models.watch.features import cohort_features, network_features
from models.watch.names import YEAR_DAYS
from models.watch.network import RiskNetwork

MEMORY_DAYS = 5 * YEAR_DAYS
HALF_LIFE_DAYS = 365
MOST_REPOS = 500  # a month; more would hardly change the adaptation
# Ridge penalties for each horizon. Windows a month apart overlap, the more the longer they are.
LEVEL_PENALTY, FEATURE_PENALTY = (40.0, 40.0), (100.0, 2000.0)


@dataclass(frozen=True)
class Described:
    """Cases with the pretrained log odds, and the features by which those are adapted."""

    cases: Cases
    log_odds: np.ndarray  # [cases, horizons]
    features: np.ndarray  # [cases, features]

    @classmethod
    def of(cls, cases: Cases, network: RiskNetwork) -> "Described":
        """Run the network on the cases."""
        features = network_features(cases)
        adapted_by = np.column_stack([network.inputs(features), cohort_features(cases)])
        return cls(cases, network.log_odds(features).mean(axis=0), adapted_by)


@dataclass(frozen=True)
class DevelopmentForecaster:
    """Gives a cohort's chances of no development from any origin, using only what came before."""

    network: RiskNetwork
    past: Described

    @classmethod
    def of(
        cls, log: DevelopmentLog, network: RiskNetwork, earliest: int
    ) -> "DevelopmentForecaster":
        """Describe as much of the cohort's past as origins from `earliest` on learn from."""
        past = Cases.monthly(log, earliest - MEMORY_DAYS * DAY_SECONDS, MOST_REPOS)
        return cls(network, Described.of(past, network))

    def evidence(self, origin: int) -> np.ndarray:
        """Return [past cases, horizons]: each window's weight, or 0 if it was unknown by then."""
        cases = self.past.cases
        age = (origin - cases.time[:, None]) / DAY_SECONDS
        known = cases.outcomes[1] & (age >= HORIZONS) & (age <= MEMORY_DAYS)
        return known * 0.5 ** ((age - HORIZONS).clip(0) / HALF_LIFE_DAYS)

    def chances(self, cases: Cases) -> np.ndarray:
        """Return [cases, horizons]: the chances of no development in 90 days and in a year."""
        now = Described.of(cases, self.network)
        log_odds = now.log_odds.copy()
        for origin in np.unique(cases.time):
            rows = cases.time == origin
            for horizon, weights in enumerate(self.evidence(origin).T):
                if weights.any():
                    log_odds[rows, horizon] += self._correction(
                        now.features[rows], horizon, weights
                    )
        # A year without development begins with 90 days without.
        return np.minimum.accumulate(expit(log_odds), axis=1)

    def _correction(self, features: np.ndarray, horizon: int, weights: np.ndarray) -> np.ndarray:
        """Return what to add to the log odds, from where the network erred on the cohort's past."""
        past, used = self.past, weights > 0
        centre = np.average(past.features[used], axis=0, weights=weights[used])
        beta = _ridge_logistic(
            np.insert(past.features[used] - centre, 0, 1, axis=1),
            offset=past.log_odds[used, horizon],
            outcome=past.cases.outcomes[0][used, horizon],
            weights=weights[used],
            penalty=np.array([LEVEL_PENALTY[horizon], *[FEATURE_PENALTY[horizon]] * len(centre)]),
        )
        return beta[0] + (features - centre) @ beta[1:]


def _ridge_logistic(
    x: np.ndarray, offset: np.ndarray, outcome: np.ndarray, weights: np.ndarray, penalty: np.ndarray
) -> np.ndarray:
    """Fit a logistic regression that shrinks toward an offset, which scikit-learn's cannot."""

    def loss(beta: np.ndarray) -> tuple[float, np.ndarray]:
        z = offset + x @ beta
        value = penalty @ beta**2 / 2 - weights @ log_expit(np.where(outcome, z, -z))
        return value, penalty * beta + (weights * (expit(z) - outcome)) @ x

    def curvature(beta: np.ndarray) -> np.ndarray:
        p = expit(offset + x @ beta)
        return np.diag(penalty) + (x.T * (weights * p * (1 - p))) @ x

    start = np.zeros(x.shape[1])
    return minimize(loss, start, jac=True, hess=curvature, method="trust-exact").x
