"""Generated tables of steady activity, from which tests take rows away."""

from datetime import timedelta

import numpy as np
import polars as pl

from tests.storage.store.batches import START

DAYS = 300
AGE = (pl.col("created_at") - START).dt.total_seconds() / 86_400
MIX = {
    "PushEvent": 0.3,
    "PullRequestEvent": 0.15,
    "IssuesEvent": 0.1,
    "IssueCommentEvent": 0.25,
    "WatchEvent": 0.2,
}


def of(*names):
    """Rows of these repositories or types."""
    return pl.col("repo").is_in(names) | pl.col("type").is_in(names)


def steady(rates, seed=0, mix=MIX, burstiness=0.0, days=DAYS):
    """`rates` are events a day. `burstiness` is the variance of a factor for each week and day."""
    rng = np.random.default_rng(seed)
    pieces = []
    for repo, rate in rates.items():
        level = np.full(days, float(rate))
        for length in (1, 7) if burstiness else ():
            level *= rng.gamma(1 / burstiness, burstiness, days).repeat(length)[:days]
        day = np.arange(days).repeat(rng.poisson(level))
        seconds = pl.Series((day + rng.random(len(day))) * 86_400).cast(pl.Int64)
        types = rng.choice(list(mix), len(day), p=list(mix.values()))
        rows = pl.DataFrame({"repo": repo, "type": types, "seconds": seconds})
        pieces.append(
            rows.select("repo", "type", created_at=START + pl.col("seconds") * timedelta(seconds=1))
        )
    return pl.concat(pieces).sort("created_at")
