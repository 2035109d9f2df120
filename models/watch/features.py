"""What the chance of no development is worked out from. No name and no date is among it."""

import numpy as np
import polars as pl

from models.history.marks import Marks
from models.history.vocabulary import ALL_DAYS, DAY_SECONDS
from models.watch.activity import ISSUE, PULL, STAR
from models.watch.cases import MONTH_DAYS, Cases
from models.watch.names import QUIET_DAYS, YEAR_DAYS

EVER = 30 * YEAR_DAYS
SETTLED_DAYS = 2 * YEAR_DAYS  # after this long, it no longer matters whether the birth was seen
STAR_COLUMNS, ISSUE_COLUMNS = slice(-5, -3), slice(-3, None)


def _first_in_each(marks: Marks, days: int) -> Marks:
    """Keep one mark for each period of `days`, which makes commits and merges count alike."""
    period = marks.repo * ALL_DAYS + marks.time // (days * DAY_SECONDS)
    return Marks(marks.cell[np.diff(period, prepend=-1) > 0])


def _busy_shares(
    cases: Cases, marks: Marks, kind: np.ndarray | int, period: int, spans: tuple[int, ...]
) -> list[np.ndarray]:
    """Return, for each span of days, the log share of its observed periods that had a mark."""
    periods, shares = _first_in_each(marks, period), []
    for span in spans:
        busy = periods.between(cases.repo, cases.ago(span), cases.time)
        seen = cases.log.days_seen(cases.repo, kind, cases.ago(span), cases.time)
        shares.append(np.log((busy + 0.5) / (np.maximum(busy, seen / period) + 30 / period + 1)))
    return shares


def _use(cases: Cases, marks: Marks, kind: int, spans: tuple[int, ...]) -> list[np.ndarray]:
    """Return the busy shares of weeks for one type of use, or NaN where it was hardly observed."""
    seen = cases.log.days_seen(cases.repo, kind, cases.ago(YEAR_DAYS), cases.time)
    known = seen >= np.clip(cases.seen(YEAR_DAYS) / 2, 1, MONTH_DAYS)
    return [np.where(known, share, np.nan) for share in _busy_shares(cases, marks, kind, 7, spans)]


def _odds_of_being_idle(cases: Cases, days: int) -> np.ndarray:
    """Return the log odds that a past day began a stretch of `days` without development."""
    idle = cases.over_pauses((pl.col("pause") - days).clip(0).cum_sum())
    return np.log((idle + 20) / (cases.over_pauses(pl.col("pause").cum_sum()) - idle + 60))


def network_features(cases: Cases) -> np.ndarray:
    """Return [cases, features] for the pretrained network. Unobserved use is NaN."""
    log, development, age = cases.log, cases.log.development, cases.seen(EVER)
    months = _first_in_each(development, MONTH_DAYS)
    since_months = [cases.seen_since(months.last(cases.repo, cases.time, n)) for n in (2, 3, 5)]
    weeks = _first_in_each(development, 7).between(cases.repo, cases.ago(EVER), cases.time)
    return np.column_stack(
        [
            cases.channel == PULL,
            cases.last < 0,
            ~log.birth_seen[cases.repo] * (1 - age / SETTLED_DAYS).clip(0),
            *np.log1p([cases.idle, age, cases.longest_pause, weeks, *since_months]),
            *_busy_shares(
                cases, development, cases.channel, 7, (30, 91, 182, 365, 730, 1825, EVER)
            ),
            *_busy_shares(cases, development, cases.channel, MONTH_DAYS, (365, 730, 1825, EVER)),
            *(_odds_of_being_idle(cases, days) for days in (QUIET_DAYS, YEAR_DAYS)),
            *_use(cases, log.stars, STAR, (365, 1825)),
            *_use(cases, log.issues, ISSUE, (91, 365, 1825)),
        ]
    )


def cohort_features(cases: Cases) -> np.ndarray:
    """Return [cases, features] that only the cohort's own past gives a meaning to.

    Waiting pull requests announce a merge in a company's repositories, and neglect in a library.
    """
    log, repo, time = cases.log, cases.repo, cases.time
    unmerged = [np.maximum(cases.last + DAY_SECONDS, cases.ago(days)) for days in (7, 30, EVER)]
    recent = [cases.ago(days) for days in (14, QUIET_DAYS, YEAR_DAYS)]
    counts = [log.proposals.between(repo, start, time) for start in unmerged]
    for marks in (log.development, log.proposals.daily, log.talk.daily):
        counts += [marks.between(repo, start, time) for start in recent]
    return np.log1p(np.column_stack(counts))
