"""Says how each repository's development stands at the origin, and what its risk is."""

import numpy as np
import polars as pl
from scipy.special import bdtr

from models.history.vocabulary import DAY_SECONDS, TYPES
from models.watch import names
from models.watch.activity import ISSUE, PULL, PUSH, STAR, DevelopmentLog
from models.watch.cases import Cases
from models.watch.development import DevelopmentForecaster
from models.watch.names import QUIET_DAYS, RISK_FROM, YEAR_DAYS

PASSING_USE = 5  # stars and forks that show as much use as one issue or comment
_USES = [ISSUE, STAR, TYPES.index("IssueCommentEvent")]


def risk_of(chance: pl.Expr) -> pl.Expr:
    """Return the level of risk for a chance of a year without development."""
    return pl.coalesce(
        pl.when(chance >= least).then(pl.lit(level)) for level, least in RISK_FROM.items()
    )


def standings(log: DevelopmentLog, forecaster: DevelopmentForecaster) -> pl.DataFrame:
    """Return a row for each repository of the history, in its order."""
    history = log.history
    repo, now = np.arange(len(history)), np.full(len(history), history.origin)
    cases = Cases.at(log, np.array([history.origin]))
    chances = forecaster.chances(cases).round(6)
    assessed = _assess(cases).with_columns(
        p_no_development=chances[:, 0], p_no_development_year=chances[:, 1]
    )
    return (
        history.repos.select(
            "key",
            last_development=_date(log.development.last(repo, now)),
            observed_until=_date(_last_observed_day(log)),
            never_merged=history.forecast_types[:, PULL] & (log.channel(repo, now) < 0),
            user_events=_user_events(log),
        )
        .join(assessed, on="key", how="left", maintain_order="left")
        .with_columns(
            pl.col("state").fill_null(names.UNOBSERVED),
            risk=risk_of(pl.col("p_no_development_year")),
        )
    )


def _assess(cases: Cases) -> pl.DataFrame:
    """Return the state of each case, and the figures behind it."""
    log, repo, start = cases.log, cases.repo, cases.ago(QUIET_DAYS)
    year_start, born = cases.ago(QUIET_DAYS + YEAR_DAYS), log.history.birth[repo]
    days = log.development.between(repo, start, cases.time)
    earlier = log.development.between(repo, year_start, start)
    seen, seen_earlier = (
        cases.seen(QUIET_DAYS),
        log.days_seen(repo, cases.channel, year_start, start),
    )

    # A repository's first months are its busiest, so only a whole year of life is "usual".
    has_usual = (born < year_start + DAY_SECONDS) & (seen_earlier >= YEAR_DAYS / 2)
    usual = np.where(has_usual, earlier / seen_earlier.clip(1) * QUIET_DAYS, np.nan)
    # How likely so few of all these days would fall in the last 90, were the rate unchanged.
    as_few = bdtr(days, days + earlier, seen / (seen + seen_earlier).clip(1))
    slower = (days < usual * seen / QUIET_DAYS / 2) & (as_few < 0.05)

    merges_only, silent = cases.channel == PULL, cases.idle >= YEAR_DAYS
    rules = {
        names.NEW: (born >= start) & log.birth_seen[repo],
        names.NO_MERGE_FOR_A_YEAR: silent & merges_only,
        names.SILENT: silent,
        names.NO_MERGE_LATELY: (days == 0) & merges_only,
        names.PAUSED: days == 0,
        names.SLOWING: slower,
    }
    return pl.DataFrame(
        {
            "key": log.history.repos["key"].gather(repo),
            "state": pl.Series(
                np.select([*rules.values()], [*rules], names.ACTIVE), dtype=pl.String
            ),
            "merges_only": merges_only,
            "idle_days": cases.idle.astype(np.int64),
            "longest_pause_days": cases.longest_pause.astype(np.int64),
            "development_days": days,
            "usual_development_days": usual.round(1),
            "observed_days": seen.round().astype(np.int64),
        },
        nan_to_null=True,
    )


def _user_events(log: DevelopmentLog) -> pl.Expr:
    """Return the events of use in the last 90 days, or null if few were seen and few could be."""
    history = log.history
    repo, now = np.arange(len(history)), np.full(len(history), history.origin)
    use, talk = (
        marks.between(repo, now - QUIET_DAYS * DAY_SECONDS, now) for marks in (log.use, log.talk)
    )
    watched = history.seen_lately(QUIET_DAYS)[:, _USES].max(axis=1) >= QUIET_DAYS * DAY_SECONDS / 2
    known = ((np.minimum(talk, use) > 0) | (use >= PASSING_USE) | watched) & ~history.stale
    return pl.when(pl.Series(known)).then(use)


def _last_observed_day(log: DevelopmentLog) -> np.ndarray:
    """Return [repos]: the last day on which its channel, or else pushes, was observed; or -1."""
    history, observed = log.history, log.history.observed.before(log.history.origin)
    ends = np.zeros((observed.scope.max() + 1, observed.seen.shape[1]), np.int64)
    np.maximum.at(ends, observed.scope, observed.seen * observed.end[:, None])
    channel = log.channel(np.arange(len(history)), np.full(len(history), history.origin))
    return ends[observed.repo_scope, np.where(channel == PULL, PULL, PUSH)] - 1


def _date(time: np.ndarray) -> pl.Expr:
    return pl.when(pl.Series(time >= 0)).then(time // DAY_SECONDS).cast(pl.Date)
