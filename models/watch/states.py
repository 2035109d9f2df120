"""Says in a word how each repository's development stands at the origin."""

import numpy as np
import polars as pl
from scipy.special import bdtr

from models.history.observed import ANY
from models.history.vocabulary import DAY_SECONDS, TYPES
from models.watch.activity import PULL, Activity
from models.watch.development import HORIZON, Examples, Pasts, no_development
from models.watch.names import ACTIVE, DORMANT, QUIET_DAYS, SLOWING, STOPPED, UNOBSERVED

YEAR = 365 * DAY_SECONDS
REGULAR_DAYS = 6  # of development within a year
PASSING_USE = 5  # stars and forks that show as much use as one issue or comment
_USES = [TYPES.index(name) for name in ("IssuesEvent", "IssueCommentEvent", "WatchEvent")]


def _was_regular(activity: Activity) -> np.ndarray:
    marks = activity.development
    in_a_year = marks.between(marks.repo, marks.time, marks.time + YEAR)
    return np.isin(np.arange(len(activity.history)), marks.repo[in_a_year >= REGULAR_DAYS])


def standings(activity: Activity, examples: Examples) -> pl.DataFrame:
    """A row for each repository, in order."""
    history, development = activity.history, activity.development
    repo, now = np.arange(len(history)), np.full(len(history), history.origin)
    channel, start, born = activity.channel(repo, now), now - HORIZON, history.birth
    days, earlier = (development.between(repo, *s) for s in ((start, now), (start - YEAR, start)))
    seen = activity.days_seen(repo, channel, start, now)
    seen_earlier = activity.days_seen(repo, channel, start - YEAR, start)
    usual = np.where(seen_earlier >= 30, earlier / seen_earlier.clip(1) * QUIET_DAYS, np.nan)
    use = activity.use.between(repo, start, now)

    # A first event in a store that began at about that time says nothing of a repository's age.
    watched_before = history.observed.between(repo, born - HORIZON, born)[:, ANY] >= HORIZON / 3
    blind = history.stale | (channel < 0)
    # How likely so few of all these days would fall in the last 90, were the rate unchanged.
    as_few = bdtr(days, days + earlier, seen / (seen + seen_earlier).clip(1))
    slower = (days < usual * seen / QUIET_DAYS / 2) & (as_few < 0.05)
    in_use = (activity.talk.between(repo, start, now) > 0) | (use >= PASSING_USE)
    use_seen = in_use | (history.seen_lately(QUIET_DAYS)[:, _USES].max(axis=1) >= HORIZON / 2)
    stopped = (days == 0) & in_use
    # One that is older than its data may have been developed before that began.
    never = ~_was_regular(activity) & (watched_before | ~stopped)
    rules = [
        (blind, UNOBSERVED),
        ((born >= start) & watched_before, "new"),
        ((days == 0) & (seen < QUIET_DAYS / 2), UNOBSERVED),
        (never & (days < 2) & (seen >= QUIET_DAYS / 2), "always quiet"),
        (stopped, STOPPED),
        (days == 0, DORMANT),
        (slower, SLOWING),
    ]
    state = np.select([holds for holds, _ in rules], [name for _, name in rules], ACTIVE)

    pasts, chance = Pasts.of(activity, repo, now), np.full(len(repo), np.nan)
    chance[pasts.repo] = no_development(activity, examples, pasts, history.origin)
    last, known = pl.lit(pl.Series(development.last(repo, now))), pl.col("state") != UNOBSERVED
    return (
        history.repos.select("key", state=state)
        .with_columns(
            p_no_development=pl.when(known).then(pl.Series(chance).round(6)),
            last_development=pl.when(last >= 0).then(last // DAY_SECONDS).cast(pl.Date),
            development_days=pl.when(known).then(days),
            usual_development_days=pl.Series(usual).round(1),
            merges_only=pl.Series(channel == PULL) & known,
            user_events=pl.when(pl.Series(use_seen & ~history.stale)).then(use),
        )
        .fill_nan(None)
    )
