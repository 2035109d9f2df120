"""What `profiles import` tells its user."""

from typing import TYPE_CHECKING

from flows.cli.outcome import Outcome, Table
from storage.names import some_names
from tasks.profiles import Imported

if TYPE_CHECKING:
    from flows.profiles import ProfileImport


def summarise(result: "ProfileImport") -> Outcome:
    """Say how many facts were imported, and how GHTorrent's followers were read."""
    notes = [total_sentence(result.imported)]
    notes += [_followers(each) for each in result.imported if each.followed_first is not None]
    if skipped := sum(each.skipped for each in result.imported):
        notes.append(f"Rows that could not be used: {skipped:,}.")
    if names := [path.name for path in result.passed_over]:
        notes.append(f"Passed over, with no columns of profiles: {some_names(names)}")
    rows = [
        {
            "source": each.name,
            "repositories": each.repos,
            "users": each.users,
            "skipped": each.skipped,
        }
        for each in result.imported
    ]
    return Outcome(notes, details=Outcome(tables=[Table("Imported", rows)]))


def total_sentence(imported: list[Imported]) -> str:
    """Count the repositories and users that have new facts."""
    repos, users = sum(each.repos for each in imported), sum(each.users for each in imported)
    return f"Imported facts (repositories: {repos:,}, users: {users:,})."


def _followers(dump: Imported) -> str:
    first = "followed user" if dump.followed_first else "follower"
    note = f"followers.csv was read with the {first} first."
    if not dump.most_followed:
        return note
    count, login = dump.most_followed
    return (
        f"{note} The most followed user is {login} ({count:,}). If that is someone who follows "
        f"many instead, import again with --{'no-' if dump.followed_first else ''}swap-followers."
    )
