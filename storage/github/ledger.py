"""What has been fetched of each repository, and what is still to do.

It is kept in the notes of the repository's source, so it is committed with the events it describes.
"""

from datetime import datetime, timedelta

import msgspec

from storage.errors import InputError
from storage.github.address import PUBLIC_API, same_service
from storage.store.store import Store

PREFIX = "github/"
REPO_PREFIX = PREFIX + "repos/"


class Window(msgspec.Struct):
    """A period to read from one feed. From `reached` to its end, it is stored and observed."""

    feed: str
    start: datetime
    end: datetime
    cursor: str | None = None
    reached: datetime | None = None
    new_from: datetime | None = None  # what lies before this was read once already


class Ledger(msgspec.Struct):
    name: str
    asked: dict[str, tuple[datetime, datetime]] = {}  # by feed: read, or waiting in `todo`
    todo: list[Window] = []
    commits_until: datetime | None = None

    def ask(self, feed: str, start: datetime, end: datetime, overlap: timedelta) -> None:
        """Queue what is missing. A period since the last fetch is filled whatever `start` is."""
        if feed not in self.asked:
            if start < end:
                self.todo.append(Window(feed, start, end))
                self.asked[feed] = (start, end)
            return
        first, last = self.asked[feed]
        if end > last:
            unread = [w for w in self.todo if w == Window(feed, w.start, last, new_from=w.new_from)]
            if unread:
                unread[0].end = end
            else:
                self.todo.append(Window(feed, max(last - overlap, first), end, new_from=last))
        if start < first:
            self.todo.append(Window(feed, start, first))
        self.asked[feed] = (min(start, first), max(end, last))

    def rename(self, name: str) -> None:
        """Cursors hold the former name, which another repository may take."""
        if name != self.name:
            self.name = name
            for window in self.todo:
                window.cursor = None

    def notes(self, address: str) -> dict[str, str]:
        notes = {"api": address, "ledger": msgspec.json.encode(self).decode()}
        if self.commits_until:
            notes["pushes"] = f"commits stand in for pushes, up to {self.commits_until:%F}"
        return notes


def read_ledgers(store: Store) -> dict[int, Ledger]:
    return {
        int(name.removeprefix(REPO_PREFIX)): msgspec.json.decode(
            source.notes["ledger"], type=Ledger
        )
        for name, source in store.sources(REPO_PREFIX).items()
    }


def choose_address(store: Store, given: str | None) -> str:
    """A store keeps to one service: ids differ between them, and so must the tokens."""
    used = next((source.notes["api"] for source in store.sources(PREFIX).values()), None)
    if given and used and not same_service(given, used):
        raise InputError(
            f"This workspace was fetched from {used}, and {given} numbers its repositories "
            "differently. Use another --workspace."
        )
    return given or used or PUBLIC_API
