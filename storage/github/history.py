"""One repository's history, read feed by feed and committed as it arrives."""

import hashlib
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta

import polars as pl

from storage.github.client import Client, Outage, Refused
from storage.github.feeds import FEEDS, SECOND, Step, whole_star_days_end
from storage.github.items import Event
from storage.github.ledger import REPO_PREFIX, Ledger, Window
from storage.github.repos import Account, Repo, repo_facts
from storage.schema import COVERAGE, DAILY, EVENTS, REPO_FACTS, Batch
from storage.store.store import Store

PAGES_A_COMMIT = 20
# An entry can reach a list some time after it was made.
_OVERLAP = timedelta(minutes=10)
# 422 is how GitHub refuses to page deeper.
_TOO_DEEP = 422


def plan(ledger: Ledger, since: datetime, now: datetime) -> None:
    for feed in FEEDS:
        if feed == "stars":
            ledger.ask(feed, since, whole_star_days_end(now), timedelta(0))
        elif feed == "activity" and ledger.commits_until and feed in ledger.asked:
            # A push and its commit have different ids, so the two lists must never overlap.
            since_commits = max(ledger.asked[feed][1] - ledger.commits_until, timedelta(0))
            ledger.ask(feed, since, now, min(_OVERLAP, since_commits))
        elif feed != "commits":
            ledger.ask(feed, since, now, _OVERLAP)


@dataclass
class Report:
    events: int = 0
    star_days: int = 0
    problems: list[str] = field(default_factory=list)


class History:
    def __init__(self, client: Client, store: Store, repo: Repo, ledger: Ledger) -> None:
        self._client, self._store, self._repo, self._ledger = client, store, repo, ledger
        self._report = Report()
        self._events: dict[int, tuple] = {}
        self._coverage: list[tuple[str, datetime, datetime]] = []
        self._stars: dict[date, int] = {}
        self._facts: list[dict[str, object]] = []
        self._pages = 0

    def fetch(self, former_names: list[str], now: datetime) -> Report:
        """Work through the ledger. A window that cannot be read stays in it for the next fetch."""
        repo = self._repo
        self._ledger.rename(repo.full_name)
        self._facts = [
            {"repo_id": repo.id, "repo": name, "observed_at": now - SECOND, "timeless": True}
            for name in former_names
        ] + [repo_facts(repo, now, moved=bool(former_names))]
        try:
            waiting = list(self._ledger.todo)
            while waiting:
                waiting += self._read(waiting.pop(0))
        finally:
            self._commit()
        return self._report

    def _read(self, window: Window) -> list[Window]:
        """Returns the windows that this one's shortfall added."""
        try:
            while self._turn_page(window):
                if self._pages >= PAGES_A_COMMIT:
                    self._commit()
        except Outage as outage:
            self._report.problems.append(f"{window.feed} left for the next fetch. {outage}")
            return []
        except Refused as refusal:
            capped = refusal.status == _TOO_DEEP and window.reached is not None
            if not capped and window.feed != "activity":
                self._report.problems.append(f"{window.feed} unobserved. {refusal}")
                if refusal.status == _TOO_DEEP:
                    window.cursor = None
                return []
        added = self._shortfall(window)
        self._ledger.todo = [w for w in self._ledger.todo if w is not window] + added
        return added

    def _turn_page(self, window: Window) -> bool:
        feed = FEEDS[window.feed]
        if window.feed == "forks" and self._repo.forks_count == 0:
            step = Step(reached=window.start)
        else:
            step = feed.read(self._client, self._repo, window)
        self._pages += 1
        # Where a list gives out, its oldest second may be cut short.
        start = window.start if step.next else max(window.start, step.reached or window.start)
        self._keep([event for event in step.events if start <= event.created_at < window.end])
        self._stars |= step.stars
        if step.reached and step.reached < window.end:
            window.reached = step.reached
            self._coverage += [(type_, step.reached, window.end) for type_ in feed.types]
            if "CreateEvent" in feed.types:
                self._keep_creation(step.reached, window.end)
        window.cursor = step.next
        return step.next is not None

    def _shortfall(self, window: Window) -> list[Window]:
        reached = window.reached or window.end
        start = window.new_from or window.start
        if reached <= start:
            return []
        if window.feed != "activity":
            self._report.problems.append(
                f"{window.feed} unobserved before {reached:%F}, where GitHub's list ends."
            )
            return []
        self._report.problems.append(
            f"pushes before {reached:%F} are not listed, so commits stand in for them; "
            "branch changes are unobserved."
        )
        self._ledger.commits_until = max(self._ledger.commits_until or reached, reached)
        return [Window("commits", start, reached)]

    def _keep_creation(self, start: datetime, end: datetime) -> None:
        """No list has the repository's own creation, which the archive has, except for forks."""
        repo = self._repo
        if start <= repo.created_at < end and not repo.fork:
            creator = repo.owner if repo.owner.type == "User" else None
            self._keep([Event("", "CreateEvent", repo.created_at, creator, ref_type="repository")])

    def _keep(self, events: list[Event]) -> None:
        repo = self._repo
        for event in events:
            id_, actor = _event_id(repo, event), event.actor or Account()
            self._events[id_] = (
                *(id_, event.type, event.created_at, repo.id, repo.full_name),
                *(actor.id, actor.login, event.action, event.ref_type),
            )

    def _commit(self) -> None:
        key = (self._repo.id, self._repo.full_name)
        coverage = [(*key, None, *interval) for interval in self._coverage]
        daily = [(*key, "WatchEvent", day, count) for day, count in self._stars.items()]
        batch = Batch(
            source=f"{REPO_PREFIX}{self._repo.id}",
            kind="api",
            events=[pl.DataFrame(list(self._events.values()), EVENTS, orient="row")],
            coverage=pl.DataFrame(coverage, COVERAGE, orient="row"),
            daily=pl.DataFrame(daily, DAILY, orient="row"),
            repo_facts=pl.DataFrame(self._facts, REPO_FACTS),
            notes=self._ledger.notes(self._client.address),
        )
        self._report.events += self._store.add(batch).stored
        self._report.star_days += len(daily)
        self._events, self._coverage, self._stars, self._facts = {}, [], {}, []
        self._pages = 0


def mark_gone(store: Store, repo_id: int, name: str, now: datetime) -> None:
    """Its events stay, and its coverage ends where the last fetch did."""
    fact = {"repo_id": repo_id, "repo": name, "observed_at": now, "timeless": True, "state": "gone"}
    store.add(Batch(f"{REPO_PREFIX}{repo_id}", "api", repo_facts=pl.DataFrame([fact], REPO_FACTS)))


def _event_id(repo: Repo, event: Event) -> int:
    """The same in every fetch, so that an event read twice is stored once."""
    text = f"{repo.id} {event.type} {event.action} {event.identity} {event.created_at.timestamp()}"
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 1
