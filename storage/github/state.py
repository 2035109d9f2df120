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
COMMITS_PREFIX = PREFIX + "commits/"
_NOTE = "ledger"


class Window(msgspec.Struct):
    """A period to read from one feed. From `reached` to its end, it is stored and observed."""

    feed: str
    start: datetime
    end: datetime
    cursor: str | None = None
    reached: datetime | None = None
    new_from: datetime | None = None  # what lies before this was read once already
    unordered: bool = False  # the list did not come in the order asked for


class FetchState(msgspec.Struct):
    """One repository's progress. The dictionaries are by feed."""

    name: str
    asked: dict[str, tuple[datetime, datetime]] = {}  # read, or waiting in `todo`
    todo: list[Window] = []
    totals: dict[str, int | None] = {}  # the profile's count when the feed was last up to date
    skipped_since: dict[str, datetime] = {}  # taken to be unchanged from then on, and not read
    # Some stores hold commits among the API's own pushes, up to this moment.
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

    def finish(self, window: Window) -> None:
        """Take a window off the list of those to read."""
        self.todo = [other for other in self.todo if other is not window]

    def rename(self, name: str) -> None:
        """Take a new name. Cursors hold the former one, which another repository may take."""
        if name != self.name:
            self.name = name
            for window in self.todo:
                window.cursor = None

    def notes(self, address: str) -> dict[str, str]:
        """Return this state as the notes of the repository's source."""
        notes = {"api": address, _NOTE: msgspec.json.encode(self).decode()}
        if until := self.asked["commits"][1] if "commits" in self.asked else self.commits_until:
            notes["pushes"] = f"commits stand in for unlisted pushes, up to {until:%F}"
        return notes


def read_states(store: Store) -> dict[int, FetchState]:
    """Return the state of each repository that was ever fetched, by its id.

    Where stored rows were lost, all that was ever asked for is due again.
    """
    sources, states = store.sources(PREFIX), {}
    for name, source in sources.items():
        if _NOTE in source.notes:
            repo_id = int(name.removeprefix(REPO_PREFIX))
            state = states[repo_id] = msgspec.json.decode(source.notes[_NOTE], type=FetchState)
            if source.lost or sources.get(f"{COMMITS_PREFIX}{repo_id}", source).lost:
                state.todo = [Window(feed, *period) for feed, period in state.asked.items()]
    return states


def choose_address(store: Store, given: str | None) -> str:
    """Return the API's address: the one given, the one used before, or GitHub's own.

    A store keeps to one service, since ids differ between them, and so must the tokens.
    """
    notes = (source.notes for source in store.sources(PREFIX).values())
    used = next((each["api"] for each in notes if "api" in each), None)
    if given and used and not same_service(given, used):
        raise InputError(
            f"This workspace was fetched from {used}, and {given} numbers its repositories "
            "differently. Use another --workspace."
        )
    return given or used or PUBLIC_API
