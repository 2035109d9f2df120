"""One repository's history, read feed by feed and committed as it arrives."""

import hashlib
from dataclasses import dataclass, field
from datetime import date, datetime

import polars as pl

from storage.github.answers import Outage, Refused
from storage.github.client import Client
from storage.github.feeds import FEEDS, ONE_DAY, ONE_SECOND, TOO_DEEP, Step
from storage.github.items import Event
from storage.github.plan import DRAFT_OVERLAP, is_unchanged, total_of
from storage.github.repos import Account, Repo, repo_facts
from storage.github.state import COMMITS_PREFIX, REPO_PREFIX, FetchState, Window
from storage.schema import COVERAGE, DAILY, EVENTS, REPO_FACTS, Batch
from storage.store.store import Store

PAGES_A_COMMIT = 20


@dataclass
class RepoTally:
    """What one repository's fetch stored, and what it could not read."""

    events: int = 0
    star_days: int = 0
    problems: list[str] = field(default_factory=list)


@dataclass
class _Unsaved:
    events: dict[int, tuple] = field(default_factory=dict)
    coverage: list[tuple] = field(default_factory=list)

    def batch(self, source: str) -> Batch:
        events = pl.DataFrame(list(self.events.values()), EVENTS, orient="row")
        return Batch(source, "api", [events], pl.DataFrame(self.coverage, COVERAGE, orient="row"))


class RepoFetcher:
    """Reads the windows that a repository's state lists, and stores what they hold."""

    def __init__(self, client: Client, store: Store, repo: Repo, state: FetchState) -> None:
        self._client, self._store, self._repo, self._state = client, store, repo, state
        self._tally = RepoTally()
        self._listed, self._commits = _Unsaved(), _Unsaved()
        self._stars: dict[date, int] = {}
        self._facts: list[dict[str, object]] = []
        self._pages = 0
        self._no_issue_changed_since: datetime | None = None

    def fetch(self, feeds: list[str], former_names: list[str], now: datetime) -> RepoTally:
        """Read these feeds. A window that cannot be read stays listed for the next fetch."""
        repo = self._repo
        self._state.rename(repo.full_name)
        self._facts = [
            {"repo_id": repo.id, "repo": name, "observed_at": now - ONE_SECOND, "timeless": True}
            for name in former_names
        ] + [repo_facts(repo, now, moved=bool(former_names))]
        try:
            for feed in feeds:
                for window in [each for each in self._state.todo if each.feed == feed]:
                    self._read(window)
        finally:
            self._save()
        return self._tally

    def _read(self, window: Window) -> None:
        try:
            while self._turn_page(window):
                if self._pages >= PAGES_A_COMMIT:
                    self._save()
        except Outage as outage:
            self._tally.problems.append(f"{window.feed} left for the next fetch. {outage}")
            return
        except Refused as refusal:
            if refusal.status != TOO_DEEP or window.reached is None:
                if refusal.status == TOO_DEEP:
                    window.cursor = None
                if window.feed == "activity":
                    self._ask_for_commits(window)
                else:
                    self._tally.problems.append(f"{window.feed} unobserved. {refusal}")
                return
        self._state.finish(window)
        if window.end == self._state.asked.get(window.feed, [None, None])[1]:
            self._state.totals[window.feed] = total_of(self._repo, window.feed)
        reached = window.reached or window.end
        if reached <= (window.new_from or window.start):
            return
        if window.feed == "activity":
            self._ask_for_commits(window)
        else:
            self._tally.problems.append(
                f"{window.feed} unobserved before {reached:%F}, where GitHub's list ends."
            )

    def _ask_for_commits(self, pushes: Window) -> None:
        reached = pushes.reached or pushes.end
        self._tally.problems.append(
            f"pushes before {reached:%F} are not listed, so commits stand in for them; "
            "branch changes are unobserved."
        )
        self._state.ask("commits", pushes.new_from or pushes.start, reached, DRAFT_OVERLAP)

    def _turn_page(self, window: Window) -> bool:
        """Read a window's next page, and return whether there is another."""
        feed, step = FEEDS[window.feed], self._next_step(window)
        self._pages += 1
        unsaved = self._commits if window.feed == "commits" else self._listed
        if feed.lists_late:
            start = self._state.asked[window.feed][0]
        else:
            # Where a list gives out, its oldest second may be cut short.
            start = window.start if step.next else max(window.start, step.reached or window.start)
        self._keep(unsaved, [each for each in step.events if start <= each.created_at < window.end])
        self._stars |= step.stars
        if step.reached and step.reached < window.end:
            window.reached = step.reached
            subject = (self._repo.id, self._repo.full_name, None)
            unsaved.coverage += [(*subject, name, step.reached, window.end) for name in feed.types]
            if "CreateEvent" in feed.types:
                self._keep_creation(step.reached, window.end)
        window.cursor = step.next
        return step.next is not None

    def _next_step(self, window: Window) -> Step:
        repo, state = self._repo, self._state
        if window.feed == "forks" and repo.forks_count == 0:
            return Step(reached=window.start)
        if is_unchanged(repo, state, window, self._no_issue_changed_since):
            state.skipped_since.setdefault(window.feed, window.start)
            days = range((window.end - window.start).days if window.feed == "stars" else 0)
            stars = {window.start.date() + n * ONE_DAY: 0 for n in days}
            return Step(stars=stars, reached=window.start)
        if window.new_from and not window.cursor:
            window.start = min(window.start, state.skipped_since.pop(window.feed, window.start))
        step = FEEDS[window.feed].read(self._client, repo, window)
        if window.feed == "issues" and not window.cursor and not step.events:
            self._no_issue_changed_since = window.start
        return step

    def _keep_creation(self, start: datetime, end: datetime) -> None:
        """No list has the repository's own creation, which the archive has, except for forks."""
        repo = self._repo
        if repo.stated_creation and start <= repo.created_at < end and not repo.fork:
            creator = repo.owner if repo.owner and repo.owner.type == "User" else None
            creation = Event("", "CreateEvent", repo.created_at, creator, ref_type="repository")
            self._keep(self._listed, [creation])

    def _keep(self, unsaved: _Unsaved, events: list[Event]) -> None:
        repo = self._repo
        for event in events:
            id_, actor = _event_id(repo, event), event.actor or Account()
            unsaved.events[id_] = (
                *(id_, event.type, event.created_at, repo.id, repo.full_name),
                *(actor.id, actor.login, event.action, event.ref_type),
            )

    def _save(self) -> None:
        repo = self._repo
        if self._commits.events or self._commits.coverage:
            # As a clone's commits do, these give way wherever real pushes are stored.
            commits = self._commits.batch(f"{COMMITS_PREFIX}{repo.id}")
            commits.kind = "git"
            self._tally.events += self._store.add(commits).stored
        daily = [(repo.id, repo.full_name, "WatchEvent", *count) for count in self._stars.items()]
        batch = self._listed.batch(f"{REPO_PREFIX}{repo.id}")
        batch.daily = pl.DataFrame(daily, DAILY, orient="row")
        batch.repo_facts = pl.DataFrame(self._facts, REPO_FACTS)
        batch.notes = self._state.notes(self._client.address)
        self._tally.events += self._store.add(batch).stored
        self._tally.star_days += len(daily)
        self._listed, self._commits, self._stars, self._facts = _Unsaved(), _Unsaved(), {}, []
        self._pages = 0


def mark_gone(store: Store, repo_id: int, name: str, now: datetime) -> None:
    """Record that a repository is gone. Its events and its coverage stay as they are."""
    fact = {"repo_id": repo_id, "repo": name, "observed_at": now, "timeless": True, "state": "gone"}
    store.add(Batch(f"{REPO_PREFIX}{repo_id}", "api", repo_facts=pl.DataFrame([fact], REPO_FACTS)))


def _event_id(repo: Repo, event: Event) -> int:
    """Return an id that is the same in every fetch, so that an event read twice is stored once."""
    if event.identity == "commit":
        return int(event.created_at.timestamp())  # as for a clone's commits
    text = f"{repo.id} {event.type} {event.action} {event.identity} {event.created_at.timestamp()}"
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 1
