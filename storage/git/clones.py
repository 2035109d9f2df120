"""The workspace's own clones: bare, with every commit and no file."""

import hashlib
import re
import shutil
import threading
from collections import Counter
from pathlib import Path

from storage.git.command import GitFailed, NoAnswer, transfer
from storage.git.history import REMOTE_HEAD, Refs, read_refs
from storage.git.remote import FORGES, Remote

_NOT_FOUND = re.compile(
    r"repository .*not found|project .*could not be found|returned error: 4(10|51)"
    r"|does not appear to be a git repository",
    re.IGNORECASE,
)
_WHO_IS_CALLING = "could not read Username"
_PASSING = re.compile(r"returned error: (429|5\d\d)|RPC failed|early EOF|Empty reply|reset by peer")
_UNREACHABLE = re.compile(
    r"unable to access|Could not read from remote|Authentication failed|terminal prompts disabled"
)
_SECONDS_BEFORE_RETRY = 2
# After this many transfers in a row have hung, the host itself is down.
MOST_HANGS = 8
# Whichever branch is the default now, and the tags, even if they were rewritten.
_WANTED = (f"+HEAD:{REMOTE_HEAD}", "+refs/tags/*:refs/tags/*")


class Clones:
    """A folder of clones. Several threads may update different ones at once."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.cancelled = threading.Event()
        self._hangs: Counter[str] = Counter()

    def path(self, remote: Remote) -> Path:
        """Return where a repository's clone is kept."""
        digest = hashlib.blake2b(remote.url.lower().encode(), digest_size=4).hexdigest()
        return self.folder / f"{remote.name.lower().replace('/', '__')}-{digest}.git"

    def update(self, remote: Remote) -> Refs | None:
        """Fetch what is new, and return the refs, or None if the repository is empty."""
        if self._hangs[remote.host] >= MOST_HANGS:
            raise NoAnswer(f"It was not tried, since {remote.host} had stopped answering")
        try:
            refs = self._fetch_or_clone(remote)
        except NoAnswer:
            self._hangs[remote.host] += 1
            raise
        self._hangs[remote.host] = 0
        return refs

    def _fetch_or_clone(self, remote: Remote) -> Refs | None:
        path = self.path(remote)
        if path.exists():
            options = ("--prune", "--update-shallow", "--no-recurse-submodules", "--progress")
            try:
                self._transfer(f"--git-dir={path}", "fetch", *options, "origin", *_WANTED)
                return read_refs(path)
            except GitFailed as failure:
                if _is_the_hosts_fault(failure):
                    raise
            # The clone is damaged, or its repository has no default branch.
            shutil.rmtree(path)
        options = ("--bare", "--filter=tree:0", "--template=", "--progress")
        self._transfer("clone", *options, "--", remote.url, str(path))
        return read_refs(path)

    def _transfer(self, *arguments: str) -> None:
        try:
            transfer(*arguments, cancelled=self.cancelled)
        except GitFailed as failure:
            if not _PASSING.search(failure.output) or self.cancelled.wait(_SECONDS_BEFORE_RETRY):
                raise
            transfer(*arguments, cancelled=self.cancelled)


def is_gone(remote: Remote, failure: GitFailed) -> bool:
    """Return whether the host said that there is no such repository.

    A public forge says so by asking who is calling. Any other host that asks wants credentials.
    """
    is_asked = remote.host in FORGES.values() and _WHO_IS_CALLING in failure.output
    return is_asked or bool(_NOT_FOUND.search(failure.output))


def lacks_credentials(failure: GitFailed) -> bool:
    """Return whether git would have had to prompt for a name or a password."""
    return "terminal prompts disabled" in failure.output


def _is_the_hosts_fault(failure: GitFailed) -> bool:
    if "'origin' does not appear" in failure.output:  # the clone has lost its configuration
        return False
    patterns = (_NOT_FOUND, _PASSING, _UNREACHABLE)
    return isinstance(failure, NoAnswer) or any(each.search(failure.output) for each in patterns)
