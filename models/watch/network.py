"""The pretrained network behind the chance of no development: a few small perceptrons in NumPy."""

from dataclasses import dataclass

import numpy as np

from models.watch.features import ISSUE_COLUMNS, STAR_COLUMNS

# The most that stars and issues may lower the log odds. The training data has hardly any repository
# that is both popular and abandoned, so the network would take every popular one for safe.
MOST_RELIEF = 1.0


def encode(features: np.ndarray, mean: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """Standardise the features, and add a flag for each type of use that was not observed."""
    unobserved = np.isnan(features[:, [STAR_COLUMNS.start, ISSUE_COLUMNS.start]])
    return np.column_stack([np.nan_to_num((features - mean) / scale), unobserved])


@dataclass(frozen=True)
class RiskNetwork:
    """An ensemble of networks with one hidden layer. The fields are the arrays of its weights."""

    mean: np.ndarray  # [features]
    scale: np.ndarray  # [features]
    hidden: np.ndarray  # [members, inputs, units]
    hidden_bias: np.ndarray  # [members, 1, units]
    output: np.ndarray  # [members, units, horizons]
    output_bias: np.ndarray  # [members, 1, horizons]

    def inputs(self, features: np.ndarray) -> np.ndarray:
        """Return the features as the members take them."""
        return encode(features, self.mean, self.scale)

    def log_odds(self, features: np.ndarray) -> np.ndarray:
        """Return [members, cases, horizons]: the log odds of no development."""
        without_use = features.copy()
        without_use[:, STAR_COLUMNS] = without_use[:, ISSUE_COLUMNS] = np.nan
        return np.maximum(self._run(features), self._run(without_use) - MOST_RELIEF)

    def _run(self, features: np.ndarray) -> np.ndarray:
        units = np.maximum(self.inputs(features) @ self.hidden + self.hidden_bias, 0)
        return units @ self.output + self.output_bias
