"""Repositories whose rows in a table end or pause abruptly, or go on under another name."""

import numpy as np

from storage.store.gaps.gap import Gap, Reason
from storage.store.gaps.rows import OUTSIDE_TYPES, Table
from storage.store.gaps.silences import FAR_BEYOND_CHANCE, LEAST_ACTIVE_DAYS, UNLIKELY
from storage.store.intervals import DAY_MICROS

_RENAME_DAYS = 28  # over which the rates under two names are compared
_RENAME_FACTORS = (4, 2)  # by which the events, and the days that have any, may differ


def abrupt_ends(table: Table, found: list[Gap]) -> list[Gap]:
    """Return the time after each repository whose every type ends at once, far beyond chance.

    A repository that takes over from one is unobserved before its first event.
    """
    views = _views(table, found)
    firsts = np.array([(repo, rows.day[0]) for repo, rows in table.by_repo.items()]).reshape(-1, 2)
    gaps = []
    for repo in table.by_repo:
        ends = [end for view in views if (end := _end(table, repo, *view))]
        if not ends:
            continue
        surprise, times = max(ends)
        if (heir := _heir(table, firsts, repo, *times)) is not None:
            earlier = (table.covered[0][0], int(table.by_repo[heir].day[0]) * DAY_MICROS)
            old, new = (
                table.gap(repo, times, Reason.RENAMED),
                table.gap(heir, earlier, Reason.RENAMED),
            )
            gaps += [old._replace(detail=f"to {new.repo}"), new._replace(detail=f"from {old.repo}")]
        elif surprise >= FAR_BEYOND_CHANCE:
            gaps.append(table.gap(repo, times, Reason.REPO_ENDS))
    return gaps


def pauses(table: Table, found: list[Gap]) -> list[Gap]:
    """Return the stretches in which every type of a repository is missing, and then comes back.

    Its stars, forks and comments must show it, since maintainers do take breaks.
    """
    types, observed = _views(table, found)[0]
    from_outside = np.isin(table.types, OUTSIDE_TYPES)
    gaps = []
    for repo, rows in table.by_repo.items():
        if len(rows) < LEAST_ACTIVE_DAYS:
            continue
        for silence in rows[types[rows.type]].stream(observed).with_inner([]):
            if rows[from_outside[rows.type]].stream(observed).surprise(silence) >= UNLIKELY:
                gaps.append(table.gap(repo, table.times(silence, observed), Reason.REPO_PAUSES))
    return gaps


def _end(
    table: Table, repo: int, types: np.ndarray, observed: np.ndarray
) -> tuple[float, tuple[int, int]] | None:
    """Return the surprise and the times of the repository's last silence, if that is unlikely.

    The silence of its users must be unlikely by itself, so that the end of a repository's pushes,
    or of a table that has only pushes, stays a real stop.
    """
    whole = table.by_repo[repo]
    if len(whole) < LEAST_ACTIVE_DAYS:
        return None
    rows = whole[types[whole.type]]
    stream = rows.stream(observed)
    silence = stream.trailing(UNLIKELY)
    if not silence or rows.users_stream(observed).surprise(silence) < UNLIKELY:
        return None
    times = table.times(silence, observed)
    if whole.between(*times).count.sum() > stream.events_in(silence.start, silence.end):
        return None  # it goes on in another type, or on other days
    return stream.surprise(silence), times


def _views(table: Table, found: list[Gap]) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return sets of types, each with the days on which all of them were observed.

    A type that the whole table lacks for a while must not count as a repository's silence.
    """
    days = [table.observed_days(found, name) for name in table.types]
    lasts = np.array([some[-1] if len(some) else -1 for some in days])
    firsts = np.array([some[0] if len(some) else np.inf for some in days])
    lasting = lasts == lasts.max()
    choices = [lasts >= 0, lasting, lasting & (firsts == firsts[lasting].min())]
    return [
        (np.array(types), table.observed_days(found, *np.array(table.types)[list(types)]))
        for types in dict.fromkeys(tuple(choice) for choice in choices)
    ]


def _heir(table: Table, firsts: np.ndarray, repo: int, start: int, end: int) -> int | None:
    """Return the repository that begins as this one ends, at its rate and with half of its name."""
    earlier = table.by_repo[repo].between(start - _RENAME_DAYS * DAY_MICROS, start)
    active_days = len(set(earlier.day))
    # An id would have stayed the same, and the last of a few events dates an end too loosely.
    if table.keys[repo].isdecimal() or active_days < LEAST_ACTIVE_DAYS:
        return None
    rates = np.array([earlier.count.sum(), active_days]) / _RENAME_DAYS
    wait = firsts[:, 1] - (start // DAY_MICROS - 1)
    halves = set(enumerate(table.keys[repo].split("/")))
    for other, first in firsts[(wait >= 0) & (wait <= 4 / rates[1])].tolist():
        days = min(_RENAME_DAYS, -(-end // DAY_MICROS) - first)
        later = table.by_repo[other].between(first * DAY_MICROS, (first + days) * DAY_MICROS)
        ratios = np.array([later.count.sum(), len(set(later.day))]) / days / rates
        is_alike = all(abs(np.log(ratios)) < np.log(_RENAME_FACTORS))
        if is_alike and other != repo and halves & set(enumerate(table.keys[other].split("/"))):
            return other
    return None
