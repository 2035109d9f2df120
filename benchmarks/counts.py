"""Scores count-first's counts beside boosted quantile trees and Chronos-2, on the same windows.

    gitevolve evaluate --origin 2025-12-11 --workspace WORKSPACE --out OUT
    python benchmarks/counts.py WORKSPACE OUT/paths.parquet --origin 2025-12-11

It needs the `benchmarks` extra. A peer's quantiles are read as evenly spread paths, and all paths
are scored as `evaluate` scores them.
"""

from collections.abc import Callable, Iterable
from datetime import timedelta
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl
from joblib import Parallel, delayed
from scipy.stats import bootstrap
from split import Split, split_parser

from models.evaluation.window import Window
from models.history.history import History
from models.history.vocabulary import DAY_SECONDS, N_TYPES, TYPES
from models.registry import BASELINES, DEFAULT_MODEL, baseline_paths, distinct_paths
from models.simulator.paths import Paths

# The levels that Chronos-2 was trained on.
LEVELS = np.array([1, *range(5, 100, 5), 99]) / 100
SPANS = (1, 2, 4, 8, 16, 32, 64, 128, 256, 448)
TYPE_SPANS = (16, 64, 256)
TRAINING_DAYS = 5 * 364
TRAINING_STRIDE = 4
TREES = {"n_estimators": 150, "learning_rate": 0.05, "num_leaves": 40, "min_child_samples": 50}
BINS = 128

Quantiles = Callable[[History], np.ndarray]  # [repos, levels], for the window from its origin


class Tally:
    """Counts a history's events between midnights, which are given as days before its origin."""

    def __init__(self, history: History, reach: int) -> None:
        age = (history.origin - 1 - history.time) // DAY_SECONDS
        daily = np.zeros((reach + 1, len(history), N_TYPES), np.float32)
        near = age < reach
        np.add.at(daily, (age[near] + 1, history.repo[near], history.type[near]), 1)
        self._since = daily.cumsum(axis=0)

    def by_type(self, ago: int, days: int) -> np.ndarray:
        """[repos, types]: the events of the `days` that ended `ago`."""
        return self._since[ago + days] - self._since[ago]

    def total(self, ago: int, days: int) -> np.ndarray:
        return self.by_type(ago, days).sum(axis=1)


class BoostedTrees:
    """LightGBM, one model for each quantile, fitted once on the windows before the origin.

    The target is the count over a recent rate, which is also its weight. That leaves the pinball
    loss of the count itself, and lets busy and quiet repositories share leaves.
    """

    def __init__(self, past: History, days: int, seed: int) -> None:
        from lightgbm import LGBMRegressor

        self.days, tally = days, Tally(past, TRAINING_DAYS + SPANS[-1])
        examples = []
        for ago in range(days, TRAINING_DAYS, TRAINING_STRIDE):
            known = past.birth < past.origin - ago * DAY_SECONDS
            parts = (*self._describe(past, tally, ago), tally.total(ago - days, days))
            examples.append([part[known] for part in parts])
        features, scale, count = map(np.concatenate, zip(*examples, strict=True))

        def fit(level: float) -> LGBMRegressor:
            # LightGBM's own threads spin, and crawl on a machine that has other work.
            model = LGBMRegressor(objective="quantile", alpha=level, n_jobs=1, **TREES)
            return model.set_params(random_state=seed, verbose=-1).fit(
                features, count / scale, sample_weight=scale
            )

        self.models = Parallel(-1, prefer="threads")(map(delayed(fit), LEVELS))

    def _describe(self, history: History, tally: Tally, ago: int) -> tuple[np.ndarray, np.ndarray]:
        day = history.origin // DAY_SECONDS - ago
        age = (day - history.birth // DAY_SECONDS).clip(1)
        rates = np.column_stack([tally.total(ago, n) / age.clip(max=n) for n in SPANS]) * self.days
        scale = 1 + rates[:, SPANS.index(16) :].mean(axis=1)
        by_type = [tally.by_type(ago, n) * self.days / age.clip(max=n)[:, None] for n in TYPE_SPANS]
        windows = [tally.total(ago + n * self.days, self.days) for n in range(4)]
        a_year_ago = tally.total(ago + 364 - self.days, self.days)
        lagged = np.column_stack([rates, *by_type, *windows, np.median(windows, 0), a_year_ago])
        calendar = np.tile([day % 7, day % 365.25], (len(history), 1))
        return np.column_stack([lagged / scale[:, None], scale, age, calendar]), scale

    def __call__(self, history: History) -> np.ndarray:
        features, scale = self._describe(history, Tally(history, SPANS[-1]), 0)
        return np.column_stack([model.predict(features) * scale for model in self.models])


class Chronos:
    """Zero-shot, one step ahead, on each repository's counts in bins as long as the window."""

    def __init__(self, past: History, days: int, seed: int) -> None:
        from chronos import Chronos2Pipeline

        self.days = days
        self._pipeline = Chronos2Pipeline.from_pretrained("amazon/chronos-2", device_map="cpu")

    def __call__(self, history: History) -> np.ndarray:
        tally, ends = Tally(history, BINS * self.days), np.arange(BINS)[::-1] * self.days
        series = np.column_stack([tally.total(ago, self.days) for ago in ends])
        series[history.origin - ends * DAY_SECONDS <= history.birth[:, None]] = np.nan
        quantiles, _ = self._pipeline.predict_quantiles(series[:, None], 1, LEVELS.tolist())
        return np.stack([each[0, 0].numpy() for each in quantiles])


PEERS = {"boosted-trees": BoostedTrees, "chronos-2": Chronos}


def peer_paths(peer: Quantiles, history: History, n: int) -> list[Paths]:
    """Only the number of events in a path means anything."""
    spread = (np.arange(n) + 0.5) / n
    counts = np.array([np.interp(spread, LEVELS, row) for row in np.sort(peer(history))])
    counts = counts.round().clip(0).astype(np.int64)
    repo, path = (axis.ravel().repeat(counts.ravel()) for axis in np.indices(counts.shape))
    kind = history.forecast_types.argmax(axis=1)[repo]
    return [Paths(repo, path, kind, 0 * repo, np.full(len(repo), history.origin))]


def stored_paths(file: Path, history: History, n: int) -> list[Paths]:
    rows = pl.scan_parquet(file, glob=False).filter(
        pl.col("origin").dt.epoch("s") == history.origin, model=DEFAULT_MODEL
    )
    columns = rows.select(
        pl.col("repo").cast(pl.Enum(history.repos["repo"])).to_physical(),
        "path",
        pl.col("type").cast(pl.Enum(TYPES)).to_physical(),
        "group",
        pl.col("created_at").dt.epoch("s"),
    ).collect()
    if columns["path"].max() != n - 1:
        raise SystemExit(
            f"{file} lacks {n} paths of {DEFAULT_MODEL} for one of the windows. Give the "
            "--origin, --windows, --days and --paths that `gitevolve evaluate` had."
        )
    return [Paths(*(column.to_numpy() for column in columns.cast(pl.Int64))).in_order()]


def score(
    windows: list[Window], paths_from: Callable[[History], Iterable[Paths]], n: int
) -> pl.DataFrame:
    """Each repository's losses, scaled so that their mean is that of one repository and window."""
    losses = pl.concat(window.score(paths_from(window.past), n)[0] for window in windows)
    by_repo = losses.group_by("key").agg(pl.col("count_crps", "count_mae").sum()).sort("key")
    return by_repo.drop("key") * (by_repo.height / losses.height)


def main() -> None:
    parser = split_parser(__doc__)
    parser.add_argument("simulated", type=Path, help="the paths.parquet of `gitevolve evaluate`")
    parser.add_argument("--windows", type=int, default=12)
    parser.add_argument("--days", type=int, default=16)
    parser.add_argument("--paths", type=int, default=100)
    parser.add_argument("--peer", action="append", choices=PEERS, help="by default, all")
    arguments = parser.parse_args()
    days, n, seed = arguments.days, arguments.paths, arguments.seed
    split = Split(arguments.workspace, arguments.origin)
    bounds = [split.origin + timedelta(days * at) for at in range(arguments.windows + 1)]
    windows = [Window(*pair) for pair in pairwise(map(split.history, bounds))]

    ours = score(windows, partial(stored_paths, arguments.simulated, n=n), n)
    baseline = partial(baseline_paths, days=days, paths=n, seed=seed)
    baselines = {
        name: score(windows, partial(baseline, name), distinct_paths(name, n)) for name in BASELINES
    }
    best = min(baselines, key=lambda name: baselines[name]["count_crps"].mean())

    def show(name: str, losses: pl.DataFrame) -> None:
        crps, mae = losses.mean().row(0)
        cells = [f"{x:.3f}" for x in (crps, crps / baselines[best]["count_crps"].mean(), mae)]
        if losses is not ours:
            excess = (losses - ours)["count_crps"].to_numpy()
            low, high = bootstrap([excess], np.mean, method="percentile", rng=0).confidence_interval
            cells.append(f"{excess.mean():+.3f} ({low:+.3f} to {high:+.3f})")
        print(f"| {name} |", " | ".join(cells), "| |" if losses is ours else "|", flush=True)

    print(f"| Model | Count CRPS | Ratio | Count MAE | CRPS over {DEFAULT_MODEL}'s (95%) |")
    print("|---|--:|--:|--:|--:|")
    show(DEFAULT_MODEL, ours)
    show(f"{best}, the best baseline", baselines[best])
    for name in arguments.peer or PEERS:
        peer = PEERS[name](windows[0].past, days, seed)
        show(name, score(windows, partial(peer_paths, peer, n=n), n))


if __name__ == "__main__":
    main()
