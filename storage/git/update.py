"""Brings many repositories up to date with git, and stores what is new in one commit."""

import shutil
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Literal

import msgspec
import polars as pl
from filelock import FileLock

from storage.git.clones import Clones, is_gone, lacks_credentials
from storage.git.command import GitFailed
from storage.git.history import Refs, coverage_of, read_pushes, tag_events
from storage.git.remote import Remote
from storage.github.standing import Standing
from storage.schema import REPO_FACTS, Batch
from storage.store.store import Store
from storage.workspace import Workspace

SOURCE = "git/clones"
AT_ONCE = 16

State = Literal["current", "empty", "gone", "failed"]


@dataclass(frozen=True)
class RepoStatus:
    """What became of one repository. The last four fields are None unless the API gave them."""

    repo: str
    url: str
    state: State
    reason: str | None = None
    archived: bool | None = None
    moved_to: str | None = None
    stars: int | None = None
    open_issues: int | None = None


@dataclass(frozen=True)
class Updated:
    """The status of each repository, in the order asked for, and remarks for the user."""

    repos: list[RepoStatus]
    new_events: int
    notes: list[str] = field(default_factory=list)


class _Stored(msgspec.Struct, frozen=True, omit_defaults=True):
    """What the store holds of a repository. It is a note of the source, committed with events."""

    tip: str = ""
    tags: str = ""
    start: datetime | None = None
    is_shallow: bool = False
    is_gone: bool = False


@dataclass
class _Reading:
    stored: _Stored
    state: State = "current"
    reason: str | None = None
    events: list[pl.DataFrame] = field(default_factory=list)


def update(
    workspace: Workspace,
    remotes: list[Remote],
    standings: dict[str, Standing],
    advance: Callable[[], None] = lambda: None,
) -> Updated:
    """Clone or update the repositories, which must have different names, and store what is new.

    `standings` has what GitHub's API said of some of them, by name. One repository's failure is
    reported in its status, and stops no other.
    """
    store, clones = Store(workspace), Clones(workspace.clones)
    clones.folder.mkdir(parents=True, exist_ok=True)
    with FileLock(clones.folder / ".lock"):
        # One moment for all, and before any transfer, so that no later commit is claimed as seen.
        now = datetime.now(UTC).replace(microsecond=0)
        source, batch = store.sources(SOURCE).get(SOURCE), Batch(SOURCE, "git")
        notes = source.notes if source else {}
        if source and source.lost:
            # Every repository is read afresh from its clone, now or whenever it is next asked for.
            notes, batch.notes = {}, {name: "" for name in notes if "/" in name}
        before = {
            remote: msgspec.json.decode(notes.get(remote.name.lower(), "{}"), type=_Stored)
            for remote in remotes
        }
        readings: dict[Remote, _Reading] = {}

        def events() -> Iterator[pl.DataFrame]:
            for remote, reading in _read_all(clones, before, now):
                readings[remote] = replace(reading, events=[])
                yield from reading.events
                advance()
            for remote, reason in _wrongly_gone(readings, standings):
                readings[remote] = _Reading(before[remote], "failed", reason)
            _describe(batch, readings, before, standings, now)

        batch.events = events()
        tally = store.add(batch)
    if tally.stored:
        store.compact()
    statuses = [_status(remote, readings[remote], standings.get(remote.name)) for remote in remotes]
    return Updated(statuses, tally.stored)


def _status(remote: Remote, reading: _Reading, standing: Standing | None) -> RepoStatus:
    known = standing.summary(remote.name) if standing else {}
    return RepoStatus(remote.name, remote.url, reading.state, reading.reason, **known)


def _wrongly_gone(
    readings: dict[Remote, _Reading], standings: dict[str, Standing]
) -> Iterator[tuple[Remote, str]]:
    """Yield each repository that looks gone but may only be hidden from git, and the reason."""
    gone = [remote for remote, reading in readings.items() if reading.state == "gone"]
    answering = {r.host for r, reading in readings.items() if reading.state in ("current", "empty")}
    hidden = Counter(remote.host for remote in gone if remote.host not in answering)
    for remote in gone:
        if remote.name in standings:
            yield remote, "It is private, and git has no credentials for it."
        elif hidden[remote.host] > 1:
            reason = f"{remote.host} showed none of its repositories, so git may lack credentials"
            yield remote, f"{reason}, or a proxy or a mirror may be in the way."


def _read_all(
    clones: Clones, before: dict[Remote, _Stored], now: datetime
) -> Iterator[tuple[Remote, _Reading]]:
    pool = ThreadPoolExecutor(AT_ONCE)
    try:
        running = {pool.submit(_read, clones, *pair, now): pair[0] for pair in before.items()}
        for future in as_completed(running):
            yield running.pop(future), future.result()
    finally:
        clones.cancelled.set()
        pool.shutdown(cancel_futures=True)


def _read(clones: Clones, remote: Remote, stored: _Stored, now: datetime) -> _Reading:
    try:
        refs = clones.update(remote)
    except GitFailed as failure:
        if is_gone(remote, failure):
            reason = f"{remote.host} does not show it: it is deleted, private or misspelled."
            return _Reading(msgspec.structs.replace(stored, is_gone=True), "gone", reason)
        cause = "it has no credentials for the host." if lacks_credentials(failure) else failure
        return _Reading(stored, "failed", f"git could not fetch it: {cause}")
    stored = msgspec.structs.replace(stored, is_gone=False)
    if refs is None:
        return _Reading(stored, "empty", "It has no commits.")
    try:
        return _read_changes(clones, remote, refs, stored, now)
    except GitFailed as failure:
        shutil.rmtree(clones.path(remote))
        return _Reading(
            stored, "failed", f"Its clone was damaged, and will be made anew: {failure}"
        )


def _read_changes(
    clones: Clones, remote: Remote, refs: Refs, stored: _Stored, now: datetime
) -> _Reading:
    events, start, is_shallow = [], stored.start, stored.is_shallow
    if refs.tip != stored.tip or is_shallow:
        pushes = read_pushes(clones.path(remote), refs.tip, now)
        events.append(pushes.events(remote.name, after=None if is_shallow else stored.tip))
        start, is_shallow = pushes.observed_from, pushes.is_shallow
    if start is None:
        return _Reading(stored, "failed", "None of its commits has a possible date.")
    if refs.tags_digest != stored.tags:
        events.append(tag_events(refs, remote.name, now))
    return _Reading(_Stored(refs.tip, refs.tags_digest, start, is_shallow), events=events)


def _describe(
    batch: Batch,
    readings: dict[Remote, _Reading],
    before: dict[Remote, _Stored],
    standings: dict[str, Standing],
    now: datetime,
) -> None:
    """Fill in the batch's coverage, facts and notes."""
    periods, facts, noted = [], [], datetime.now(UTC)
    for remote, reading in readings.items():
        name, stored = remote.name, reading.stored
        if reading.state == "current" and stored.start:
            periods.append((name, stored.start, now, stored.is_shallow))
        if stored != before[remote]:
            batch.notes[name.lower()] = msgspec.json.encode(stored).decode()
        if name in standings:
            facts += standings[name].facts(name, noted)
        elif stored.tip and stored.is_gone != before[remote].is_gone:
            state = "gone" if stored.is_gone else "active"
            facts.append({"repo": name, "observed_at": noted, "timeless": True, "state": state})
    batch.coverage, batch.repo_facts = coverage_of(periods), pl.DataFrame(facts, REPO_FACTS)
