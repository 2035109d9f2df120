"""Lists a clone's commits, and says whose work each one lands."""

from pathlib import Path
from typing import NamedTuple

from storage.git.authors import Signature, actors_of, is_bot, is_person
from storage.git.command import read

# How far into a merged branch to look for a person, past commits by bots.
_DEEPEST_LOOK = 5
_FIELDS = "%x00".join(["%H", "%P", "%ct", "%at", "%an", "%ae", "%cn", "%ce"])


class Commit(NamedTuple):
    """A commit, with its dates in seconds since 1970."""

    id: str
    parents: list[str]
    committed: int
    authored: int
    author: Signature
    committer: Signature


def credit(git_dir: Path, commits: list[Commit]) -> list[str | None]:
    """Return the actor of each commit: its author, or the person behind a bot's commit."""
    actors = actors_of([who for commit in commits for who in (commit.author, commit.committer)])
    credited = [actors[commit.author] for commit in commits]
    merged: dict[int, str] = {}  # for each merge by a bot, the commit to look at next
    for at, commit in enumerate(commits):
        if not is_bot(credited[at]):
            continue
        if len(commit.parents) > 1:
            merged[at] = commit.parents[1]
        elif is_person(commit.committer, actors[commit.committer]):
            credited[at] = actors[commit.committer]
    mainline = {commit.id for commit in commits}
    for _ in range(_DEEPEST_LOOK):
        merged = {at: id_ for at, id_ in merged.items() if id_ not in mainline}
        if not merged:
            break
        changes = {c.id: c for c in list_commits(git_dir, "--no-walk", list(merged.values()))}
        actors = actors_of([change.author for change in changes.values()]) | actors
        deeper = {}
        for at, id_ in merged.items():
            change = changes[id_]
            credited[at] = actors[change.author]
            if is_bot(credited[at]) and change.parents:
                # A bot that brings a branch up to date merges the mainline into it.
                deeper[at] = next((p for p in change.parents[::-1] if p not in mainline), "")
        merged = {at: id_ for at, id_ in deeper.items() if id_}
    return credited


def list_commits(git_dir: Path, walk: str, starts: list[str]) -> list[Commit]:
    """Return the commits that `git rev-list` reaches from `starts` with the option `walk`."""
    # Unlike `log`, `rev-list` heeds no setting that runs a program, such as a signature check.
    options = (walk, "--encoding=UTF-8", f"--format={_FIELDS}", "--stdin")
    listing = read(git_dir, "rev-list", *options, stdin="\n".join(starts) + "\n")
    rows = (line.split("\0") for line in listing.split("\n") if "\0" in line)
    return [
        Commit(
            id_,
            parents.split(),
            parse_second(committed),
            parse_second(authored),
            Signature(*who[:2]),
            Signature(*who[2:]),
        )
        for id_, parents, committed, authored, *who in rows
    ]


def parse_second(text: str) -> int:
    """Return one of git's timestamps as a number, or 0 where it is missing or absurd."""
    return int(text) if text.isdecimal() and len(text) < 12 else 0
