"""A whole fetch: find the cohort, estimate the work, read each repository."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass

import humanize

from storage.errors import InputError
from storage.github.client import Client
from storage.github.cohort import Wanted, find, save
from storage.github.estimate import estimate_requests, estimate_time
from storage.github.history import History, mark_gone, plan
from storage.github.ledger import Ledger, read_ledgers
from storage.github.period import start_of
from storage.github.repos import state_of
from storage.store.store import Store
from storage.workspace import Workspace

Progress = Callable[[str, int], AbstractContextManager[Callable[[int], None]]]

ANONYMOUS = (
    "There is no token, so GitHub allows 60 requests an hour: about 8 quiet repositories, or two "
    "years of one busy one. The fetch will wait for each new hour. A token in GITHUB_TOKEN allows "
    "5,000 an hour, and needs no scopes for public repositories."
)


@dataclass(frozen=True)
class Row:
    repo: str
    state: str
    events: int = 0
    star_days: int = 0


@dataclass(frozen=True)
class Fetched:
    rows: list[Row]
    problems: list[str]
    requests: int
    cohort: str
    cohort_size: int


def fetch_cohort(
    client: Client,
    workspace: Workspace,
    wanted: Wanted,
    since: str,
    say: Callable[[str], None],
    progress: Progress,
) -> Fetched:
    store = Store(workspace)
    ledgers = read_ledgers(store)
    if client.anonymous:
        say(ANONYMOUS)
    with progress("Finding the repositories", wanted.lookups) as advance:
        found = find(client, wanted, ledgers, say, advance)
    if not found.repos and not found.gone:
        raise InputError("\n".join(found.problems) or "No repository on GitHub matches.")
    # One moment for all, so that a long fetch leaves none of them stale beside the others.
    now = client.now()
    size = save(workspace, wanted, found)
    rows, problems = [], list(found.problems)
    for repo_id, name in found.gone.items():
        mark_gone(store, repo_id, name, now)
        rows.append(Row(name, "gone"))
        problems.append(f"{name}: gone (deleted, or made private). Its stored history stays.")

    costs, start = {}, start_of(since, now)
    with progress("Estimating", len(found.repos)) as advance:
        for repo in found.repos.values():
            ledger = ledgers.setdefault(repo.id, Ledger(repo.full_name))
            plan(ledger, start, now)
            costs[repo.id] = estimate_requests(client, repo, ledger, now)
            advance(1)
    total = sum(costs.values())
    duration = estimate_time(total, client.allowances.get("core"), client.now())
    say(
        f"Fetching {len(costs):,} {'repository' if len(costs) == 1 else 'repositories'}: "
        f"roughly {total:,} requests and {humanize.naturaldelta(duration)}."
    )
    with progress("Fetching", total) as advance:
        for repo in found.repos.values():
            former = found.former_names.get(repo.id, [])
            share = _Share(costs[repo.id], advance)
            client.on_request = share.advance
            report = History(client, store, repo, ledgers[repo.id]).fetch(former, now)
            share.finish()
            state = state_of(repo, moved=bool(former))
            rows.append(Row(repo.full_name, state, report.events, report.star_days))
            problems += [f"{name}: moved to {repo.full_name}." for name in former]
            problems += [f"{repo.full_name}: {problem}" for problem in report.problems]
    store.compact()
    return Fetched(rows, problems, client.requests, wanted.save_as, size)


@dataclass
class _Share:
    """A repository's part of the bar, which it fills exactly however wrong its estimate was."""

    left: int
    advance_bar: Callable[[int], None]

    def advance(self) -> None:
        if self.left > 1:
            self.left -= 1
            self.advance_bar(1)

    def finish(self) -> None:
        self.advance_bar(self.left)
