"""Backtests the popularity models beside statsforecast's AutoARIMA and Chronos-2, on one thread.

    python benchmarks/popularity.py ranking-2022-2024.parquet

Those two need the `benchmarks` extra. Times are CPU seconds to import, fit and backtest a model on
both signals. A second table scores the totals.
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

from models.popularity.forecaster import HIGH, LOW, Forecaster
from models.popularity.metrics import bin_errors, scored
from models.popularity.panel import Panel
from models.popularity.protocol import backtest, choose_repos
from models.popularity.registry import BIN_MODELS, MODELS
from models.pretrained.weights import WeightsFiles
from models.seeding import one_thread
from storage.tables.counts import read_counts
from tasks.popularity.frames import forecast_popularity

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


def contenders(seed: int, weights: Path | None) -> dict[str, Callable[[], Forecaster]]:
    paper = partial(MODELS["paper-lstm"].build, STEPS, seed=seed)
    return {
        **{name: partial(MODELS[name].build, STEPS) for name in BIN_MODELS},
        "lstm": lambda: MODELS["lstm"].build(
            STEPS, weights=WeightsFiles.find("popularity", weights)
        ),
        "chronos-2": partial(Chronos, STEPS),
        "statsforecast": partial(Statsforecast, STEPS),
        "paper-lstm": paper,
        **{f"paper-lstm-{bins}": partial(paper, look_back=bins) for bins in LOOK_BACKS},
    }


def in_threes(make: Callable[[], Forecaster], panel: Panel, top: list[str]) -> pl.DataFrame:
    """Backtest cohorts of three, each with no sight of any other repository."""
    cohorts = [top[at : at + 3] for at in range(0, len(top), 3)]
    return pl.concat(backtest(make(), panel.only(repos), repos) for repos in cohorts)


def print_bins(runs: dict[str, Callable[[], pl.DataFrame]], panel: Panel, out: Path | None) -> None:
    print("| model | signal | RMSE | MAE | over ARIMA's | MASE | coverage | pinball | CPU s |")
    print("|---|---|--:|--:|--:|--:|--:|--:|--:|")
    forecasts, arima = [], {}
    for name in sorted(runs, key=lambda name: name != "arima"):
        started = time.process_time()
        forecasts.append(runs[name]().with_columns(model=pl.lit(name)))
        seconds = time.process_time() - started
        for row in bin_errors(scored(forecasts[-1], panel)).filter(step=1).reverse().to_dicts():
            if name == "arima":
                arima[row["signal"]] = row["mae"]
            ratio = f"{row['mae'] / arima[row['signal']]:.3f}" if arima else ""
            scores = (
                "{rmse:.1f} | {mae:.2f} | {ratio} | {mase:.3f} | {coverage:.3f} | {pinball:.2f}"
            )
            cells = scores.format(ratio=ratio, **row)
            print(f"| {name} | {row['signal']} | {cells} | {seconds:.0f} |", flush=True)
        if out:
            pl.concat(forecasts).write_parquet(out)


def print_totals(counts: pl.DataFrame, weights: Path | None) -> None:
    found = forecast_popularity(counts, weights=weights)
    coverage = found.totals_metrics.filter(metric="coverage").drop("metric")
    print("\n| lstm's totals | windows | best baseline | CRPS over its | 95% interval | coverage |")
    print("|---|--:|---|--:|---|--:|")
    for row in found.verdicts.join(coverage, on=["model", "signal", "days"]).to_dicts():
        bounds = "{ratio_low:.2f} to {ratio_high:.2f}".format(**row) if row["ratio_high"] else ""
        cells = "{signal}, {days} days | {windows} | {baseline} | {ratio:.3f} | {} | {value:.3f}"
        print(f"| {cells.format(bounds, **row)} |")
    print(*found.notes, sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", type=Path)
    parser.add_argument("--model", action="append", help="by default, all")
    parser.add_argument("--until", type=date.fromisoformat, default=date.max, help="last day used")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--weights", type=Path, help="a folder from `gitevolve pretrain`")
    parser.add_argument("--out", type=Path, help="a Parquet file for the forecasts")
    arguments = parser.parse_args()

    counts = read_counts(arguments.counts).filter(pl.col("day") <= arguments.until)
    panel = Panel.from_table(counts)
    top = choose_repos(panel, 100, STEPS)
    makers = contenders(arguments.seed, arguments.weights)
    runs = {name: lambda make=make: backtest(make(), panel, top) for name, make in makers.items()}
    runs["lstm-in-threes"] = partial(in_threes, makers["lstm"], panel, top)
    if unknown := set(arguments.model or []) - set(runs):
        parser.error(f"no model {', '.join(unknown)}; choose from {', '.join(runs)}")

    with one_thread():
        print_bins({name: runs[name] for name in arguments.model or runs}, panel, arguments.out)
        print_totals(counts, arguments.weights)


if __name__ == "__main__":
    main()
