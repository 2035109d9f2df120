"""A clone that the user already has, read as it is and without the network."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from storage.errors import InputError
from storage.git.command import GitFailed, read
from storage.git.history import Refs, coverage_of, read_pushes, read_refs, tag_events
from storage.git.remote import parse_remote
from storage.schema import Batch

# Files whose times lie this close together may have been written by one copy.
_SECONDS_A_COPY = 600


def is_clone(path: Path) -> bool:
    """Return whether a folder is a working copy, its `.git`, or a bare repository."""
    is_bare = (path / "HEAD").is_file() and (path / "objects").is_dir()
    return is_bare or (path / ".git").exists()


def read_clone(path: Path) -> Batch:
    """Return a clone's commits and tags. `notes["summary"]` tells the user what they cover."""
    path, now = path.resolve(), datetime.now(UTC)
    if path.name == ".git":
        path = path.parent
    try:
        given = path / ".git" if (path / ".git").exists() else path
        # A linked work tree keeps its commits in the main one.
        git_dir = Path(read(given, "rev-parse", "--git-common-dir").removesuffix("\n"))
        refs = read_refs(git_dir)
        if refs is None:
            raise InputError(f"{path} is a git repository with no branch, so it has no commits.")
        pushes = read_pushes(git_dir, refs.tip, now)
    except GitFailed as failure:
        raise InputError(f"git cannot read the clone in {path}: {failure}") from None
    if (start := pushes.observed_from) is None:
        raise InputError(f"No commit in {path} has a possible date.")

    origin = _origin(git_dir)
    repo = _name(origin, path)
    events = pushes.events(repo)
    fetched = _last_fetch(git_dir, refs) if origin else None
    last_commit = max(events["created_at"]) + timedelta(seconds=1)
    end = min(max(last_commit, fetched or last_commit), now)
    reason = "its last fetch" if fetched else "its last commit, since it shows no fetch"
    summary = f"{path.name} is read as {repo}, up to {end:%F}, {reason}."
    if pushes.is_shallow:
        summary += f" It is shallow, so nothing is known before {start:%F}."
    if skipped := pushes.table["second"].null_count():
        summary += f" Commits skipped for an impossible date: {skipped:,}."
    return Batch(
        str(path),
        "git",
        [events, tag_events(refs, repo, now)],
        coverage_of([(repo, start, end, pushes.is_shallow)]),
        skipped=skipped,
        notes={"summary": summary},
    )


def _origin(git_dir: Path) -> str | None:
    with suppress(GitFailed):  # there is no such setting
        return read(git_dir, "config", "--get", "remote.origin.url").strip()
    return None


def _name(origin: str | None, folder: Path) -> str:
    with suppress(InputError):  # the origin is a path on this machine
        return parse_remote(origin or "").name
    name = re.sub(r"[^\w.-]", "-", folder.name.removesuffix(".git"), flags=re.ASCII)
    return f"git.local/{name}"


def _last_fetch(git_dir: Path, refs: Refs) -> datetime | None:
    """Return the last moment at which the default branch is known to have matched its origin."""
    logs = [git_dir / "logs" / name for name in ("HEAD", refs.branch, "refs/remotes/origin/HEAD")]
    logged = {log: second for log in logs if (second := _last_transfer(log))}
    # Only this file shows a fetch that brought nothing new. A failed fetch empties it.
    marker = git_dir / "FETCH_HEAD"
    if not marker.is_file() or refs.tip.encode() not in marker.read_bytes():
        marker = git_dir / "packed-refs"  # written by the clone, and a bare one keeps no log
        if logged or (git_dir / "logs").exists() or not marker.is_file():
            return _moment(max(logged.values(), default=None))
    written = marker.stat().st_mtime
    # A copy makes every file look new. A log that is much newer than its last line shows that.
    if any(
        log.stat().st_mtime - second > _SECONDS_A_COPY > abs(log.stat().st_mtime - written)
        for log, second in logged.items()
        if "remotes" in log.parts
    ):
        return _moment(max(logged.values()))
    return _moment(written)


def _last_transfer(log: Path) -> float | None:
    """Return when a reference's log last recorded a clone, a fetch or a push."""
    if not log.is_file():
        return None
    # A pull moves HEAD too, but perhaps on another branch.
    actions = rb"clone|fetch|pull|update by push" if "remotes" in log.parts else rb"clone"
    seconds = re.findall(rb"> (\d{1,11}) [-+]\d+\t(?:%b)" % actions, log.read_bytes())
    return min(int(seconds[-1]), log.stat().st_mtime) if seconds else None


def _moment(second: float | None) -> datetime | None:
    return datetime.fromtimestamp(int(second), UTC) if second else None
