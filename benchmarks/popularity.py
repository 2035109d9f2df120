"""Backtests the popularity models beside statsforecast's AutoARIMA and Chronos-2, on one thread.

    python benchmarks/popularity.py ranking-2022-2024.parquet

It needs the `benchmarks` extra. Times are CPU seconds to fit and to backtest both signals.
"""

import argparse
import time
from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import torch
from threadpoolctl import threadpool_limits

from models.popularity.arima import Arima
from models.popularity.baselines import BASELINES
from models.popularity.forecaster import HIGH, LOW, Forecaster
from models.popularity.lstm.model import SharedLstm
from models.popularity.metrics import scored, summarise
from models.popularity.panel import Panel
from models.popularity.paper.components import components
from models.popularity.paper.model import PaperLstm
from models.popularity.protocol import backtest, choose_repos
from storage.tables.counts import read_counts

STEPS = 3
# Table I's sequence lengths. The paper's own choice, 8, is `paper-lstm`.
LOOK_BACKS = (2, 3, 4, 5, 6)


class Peer(Forecaster):
    """For series without gaps."""

    def fit(self, past: Panel, repos: list[str]) -> None:
        self._repos = repos

    def _series(self, panel: Panel) -> np.ndarray:
        return panel.only(self._repos).bins.transpose(0, 2, 1).reshape(-1, panel.n_bins)

    def _arranged(self, values: np.ndarray) -> np.ndarray:
        """From [origin, series, step, 3]."""
        by_repo = values.reshape(len(values), len(self._repos), -1, self.steps, 3)
        return by_repo.transpose(1, 0, 3, 2, 4)


class Statsforecast(Peer):
    def __init__(self, steps: int) -> None:
        from statsforecast.models import AutoARIMA

        super().__init__(steps)
        self._new = AutoARIMA

    def fit(self, past: Panel, repos: list[str]) -> None:
        super().fit(past, repos)
        self._models = [self._new().fit(series) for series in self._series(past)]

    def predict(self, panel: Panel, origins: np.ndarray) -> np.ndarray:
        def forecast(model: object, history: np.ndarray) -> np.ndarray:
            found = model.forward(history, self.steps, level=[80])
            return np.column_stack([found[name] for name in ("mean", "lo-80", "hi-80")])

        pairs = list(zip(self._models, self._series(panel), strict=True))
        values = [[forecast(model, series[:at]) for model, series in pairs] for at in origins]
        return self._arranged(np.array(values))


class Chronos(Peer):
    """Zero-shot, each series by itself. The forecast is its median."""

    def __init__(self, steps: int) -> None:
        from chronos import Chronos2Pipeline

        super().__init__(steps)
        self._pipeline = Chronos2Pipeline.from_pretrained("amazon/chronos-2", device_map="cpu")

    def predict(self, panel: Panel, origins: np.ndarray) -> np.ndarray:
        series = torch.from_numpy(self._series(panel)).float()[:, None]
        forecast = partial(
            self._pipeline.predict_quantiles,
            prediction_length=self.steps,
            quantile_levels=[0.5, LOW, HIGH],
        )
        values = [torch.cat(forecast(series[..., :origin])[0]).numpy() for origin in origins]
        return self._arranged(np.array(values))


def contenders(top: list[str], seed: int) -> dict[str, Callable[[], Forecaster]]:
    paper = partial(PaperLstm, STEPS, components(top), seed)
    return {
        **{name: partial(baseline, STEPS) for name, baseline in BASELINES.items()},
        "lstm": partial(SharedLstm, STEPS, seed),
        "arima": partial(Arima, STEPS),
        "chronos-2": partial(Chronos, STEPS),
        "statsforecast": partial(Statsforecast, STEPS),
        "lstm-no-cross": partial(SharedLstm, STEPS, seed, cross=False),
        "paper-lstm": paper,
        **{f"paper-lstm-{bins}": partial(paper, look_back=bins) for bins in LOOK_BACKS},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", type=Path)
    parser.add_argument("--model", action="append", help="by default, all")
    parser.add_argument("--until", type=date.fromisoformat, default=date.max, help="last day used")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, help="a Parquet file for the forecasts")
    arguments = parser.parse_args()

    panel = Panel.from_table(read_counts(arguments.counts).filter(pl.col("day") <= arguments.until))
    top = choose_repos(panel, 100, STEPS)
    makers = contenders(top, arguments.seed)
    if unknown := set(arguments.model or []) - set(makers):
        parser.error(f"no model {', '.join(unknown)}; choose from {', '.join(makers)}")

    print("| model | signal | RMSE | MAE | MASE | coverage | pinball | CPU s |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    runs = []
    for name in arguments.model or makers:
        model = makers[name]()
        with threadpool_limits(1):
            torch.set_num_threads(1)
            started = time.process_time()
            runs.append(backtest(model, panel, top).with_columns(model=pl.lit(name)))
            seconds = time.process_time() - started
        for row in summarise(scored(runs[-1], panel)).filter(step=1).reverse().to_dicts():
            scores = "{rmse:.1f} | {mae:.2f} | {mase:.3f} | {coverage:.3f} | {pinball:.2f}"
            print(
                f"| {name} | {row['signal']} | {scores.format(**row)} | {seconds:.0f} |", flush=True
            )
        if arguments.out:
            pl.concat(runs).write_parquet(arguments.out)


if __name__ == "__main__":
    main()
