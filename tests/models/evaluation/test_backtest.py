"""The whole scorer against a plain, slow one, written from the metrics' definitions."""

from collections import Counter, defaultdict
from itertools import pairwise, product
from statistics import mean, median

import numpy as np
import polars as pl
import pytest
from scipy.stats import bootstrap, ks_2samp

from models.evaluation.backtest import backtest
from models.evaluation.baselines import OwnRate
from models.evaluation.comparison import against_best_baseline
from tests.models.histories import day, history_of, poisson_events

DAYS, PATHS, ORIGINS = 5, 7, (60, 65, 70)


def plain_crps(samples, truth):
    spread = mean(abs(a - b) for a, b in product(samples, repeat=2))
    return mean(abs(sample - truth) for sample in samples) - spread / 2


def plain_cover80(samples, truth):
    """The truth takes each tied place alike, and each place is a tenth finer than the levels."""
    below, tied = sum(s < truth for s in samples), samples.count(truth)
    ranks = [(below + (n + 0.5) / 10) / (PATHS + 1) for n in range(10 * (tied + 1))]
    return mean(0.1 < rank < 0.9 for rank in ranks)


def plain_scores(futures, real):
    """Each future, and the real one, is a list of (time, type)."""

    def summed_crps(cell):
        counts, truth = [Counter(map(cell, future)) for future in futures], Counter(map(cell, real))
        return sum(plain_crps([c[key] for c in counts], truth[key]) for key in sum(counts, truth))

    totals = list(map(len, futures))
    return {
        "count_mae": abs(median(totals) - len(real)),
        "count_crps": plain_crps(totals, len(real)),
        "type_crps": summed_crps(lambda event: event[1]),
        "daily_crps": summed_crps(lambda event: event[0].date()),
        "quiet_brier": (totals.count(0) / PATHS - (not real)) ** 2,
        "cover80": plain_cover80(totals, len(real)),
    }


def gaps(events):
    return [(b[0] - a[0]).total_seconds() for a, b in pairwise(sorted(events))]


def test_every_metric_agrees_with_a_plain_scorer():
    events = poisson_events([0.05, 0.1, 0.3, 1, 3], 70, seed=1)
    histories, model = [history_of(events, origin) for origin in ORIGINS], OwnRate(name="mine")
    metrics = backtest(histories, [model], PATHS, 0).metrics(0).filter(model="mine")

    scores, real_gaps, sampled_gaps = defaultdict(list), [], []
    for history, origin in zip(histories, ORIGINS[:-1], strict=False):
        sampled = model.sample(history, DAYS, PATHS, 0)
        inside = pl.col("created_at").is_between(day(origin), day(origin + DAYS), "left")
        for repo in history.repos["repo"]:
            real = events.filter(inside, key=repo)["created_at", "type"].rows()
            futures = [
                sampled.filter(repo=repo, path=n)["created_at", "type"].rows() for n in range(PATHS)
            ]
            for name, score in plain_scores(futures, real).items():
                scores[name].append(score)
            real_gaps += gaps(real)
            sampled_gaps += [gap for future in futures for gap in gaps(future)]
    expected = {name: mean(values) for name, values in scores.items()}
    expected["gap_ks"] = ks_2samp(real_gaps, sampled_gaps, method="asymp").statistic
    assert dict(metrics["metric", "value"].rows()) == pytest.approx(expected)


def test_the_interval_of_a_difference_agrees_with_scipys_bootstrap():
    rng = np.random.default_rng(0)
    loss = {"mine": rng.gamma(2, 1, 200), "good": rng.gamma(2, 1.2, 200), "bad": np.full(200, 9.0)}
    losses = pl.DataFrame(loss).with_row_index("key").unpivot(index="key", variable_name="model")
    compared = against_best_baseline(losses, ["value"], ["bad", "good"], 0)
    [row] = compared.filter(model="mine").to_dicts()
    theirs = bootstrap([loss["mine"] - loss["good"]], np.mean, method="percentile", rng=rng)
    assert row["best_baseline"] == "good"
    assert row["ratio"] == pytest.approx(loss["mine"].mean() / loss["good"].mean())
    interval = (row["difference_low"], row["difference_high"])
    assert interval == pytest.approx(tuple(theirs.confidence_interval), abs=0.04)
