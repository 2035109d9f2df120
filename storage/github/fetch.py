"""A whole fetch: find the cohort, estimate the work, read each repository."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass

import humanize

from storage.errors import InputError
from storage.github.client import Client
from storage.github.cohort import Wanted, find, save
from storage.github.estimate import estimate_requests, estimate_time
from storage.github.history import RepoFetcher, mark_gone
from storage.github.period import start_of
from storage.github.plan import feeds_of, is_unchanged, plan
from storage.github.repos import state_of
from storage.github.state import FetchState, read_states
from storage.store.store import Store
from storage.workspace import Workspace

Progress = Callable[[str, int], AbstractContextManager[Callable[[int], None]]]

ANONYMOUS = (
    "There is no token, so GitHub allows 60 requests an hour: enough for about 8 quiet "
    "repositories. Two years of a busy one can take 700 requests, and so 12 hours, since the fetch "
    "waits for each new hour. A token in GITHUB_TOKEN allows 5,000 an hour, and needs no scopes "
    "for public repositories. `gitevolve check` reads commits with git, and needs no token."
)


@dataclass(frozen=True)
class FetchedRepo:
    """One repository's state, and how much that was new was stored for it."""

    repo: str
    state: str
    events: int = 0
    star_days: int = 0


@dataclass(frozen=True)
class Fetched:
    """What a fetch stored, what it could not read, and the cohort that it saved."""

    rows: list[FetchedRepo]
    problems: list[str]
    requests: int
    cohort: str
    cohort_size: int


def fetch_cohort(
    client: Client,
    workspace: Workspace,
    wanted: Wanted,
    since: str,
    types: list[str],
    say: Callable[[str], None],
    progress: Progress,
) -> Fetched:
    """Bring the wanted repositories up to date, in the chosen types or else in all."""
    store, feeds = Store(workspace), feeds_of(types)
    states = read_states(store)
    if client.anonymous:
        say(ANONYMOUS)
    with progress("Finding the repositories", wanted.lookups) as advance:
        found = find(client, wanted, states, say, advance)
    if not found.repos and not found.gone:
        raise InputError("\n".join(found.problems) or "No repository on GitHub matches.")
    # One moment for all, so that a long fetch leaves none of them stale beside the others.
    now = client.now()
    size = save(workspace, wanted, found)
    rows, problems = [], list(found.problems)
    for repo_id, name in found.gone.items():
        mark_gone(store, repo_id, name, now)
        rows.append(FetchedRepo(name, "gone"))
        problems.append(f"{name}: gone (deleted, or made private). Its stored history stays.")

    costs, start = {}, start_of(since, now)
    with progress("Estimating", len(found.repos)) as advance:
        for repo in found.repos.values():
            state = states.setdefault(repo.id, FetchState(repo.full_name))
            plan(state, feeds, start, now)
            due = [w for w in state.todo if w.feed in feeds and not is_unchanged(repo, state, w)]
            costs[repo.id] = estimate_requests(client, repo, due, now)
            advance(1)
    total = sum(costs.values())
    duration = estimate_time(total, client.limits.allowances.get("core"), client.now())
    effort = f"roughly {total:,} requests and {humanize.naturaldelta(duration)}"
    say(
        f"Fetching {len(costs):,} {'repository' if len(costs) == 1 else 'repositories'}: "
        f"{effort if total > 1 else 'little or nothing has changed'}."
    )
    with progress("Fetching", total) as advance:
        # Those that refuse the token may wait hours for their turn, and so come last.
        for repo in sorted(found.repos.values(), key=lambda repo: client.refuses_token(repo.path)):
            former = found.former_names.get(repo.id, [])
            share = _Share(costs[repo.id], advance)
            client.on_request = share.advance
            tally = RepoFetcher(client, store, repo, states[repo.id]).fetch(feeds, former, now)
            share.finish()
            status = state_of(repo, moved=bool(former))
            rows.append(FetchedRepo(repo.full_name, status, tally.events, tally.star_days))
            if client.refuses_token(repo.path):
                problems.append(
                    f"{repo.full_name}: its owner refuses the token, so it was read without one, "
                    "at 60 requests an hour."
                )
            problems += [f"{name}: moved to {repo.full_name}." for name in former]
            problems += [f"{repo.full_name}: {problem}" for problem in tally.problems]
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
