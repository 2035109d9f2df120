"""`profiles import`: facts about repositories and users into the store."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from flows.runtime.flow import command_flow
from flows.runtime.partial import fail_with
from flows.settings.profiles import ImportProfilesSettings
from storage.errors import InputError
from storage.tables.folders import list_files
from storage.tables.ghtorrent.dumps import dump_table
from storage.tables.layout import MissingColumn
from tasks.profiles import Imported, import_ghtorrent, import_table
from tasks.runtime.outcome import Outcome, Table


@command_flow
def import_profiles(settings: ImportProfilesSettings) -> Outcome:
    space, observed_at = settings.space, settings.observed_at
    listing = list_files(settings.paths, space.root)
    done: list[Imported] = []
    errors: list[str] = []
    passed_over: list[str] = []
    dumps: dict[str, Path] = {}

    for path in listing.files:
        with _collecting(errors):
            if table := dump_table(path):
                if dumps.setdefault(table, path) != path:
                    raise InputError(f"{path} is a second dump of {table}. Import it by itself.")
                continue
            try:
                done.append(
                    import_table(space, path, observed_at, settings.date_order, settings.replace)
                )
            except MissingColumn:
                # A folder holds other tables too: events, or the rest of a GHTorrent dump.
                if path in listing.named:
                    raise
                passed_over.append(path.name)
    if dumps:
        with _collecting(errors):
            done.append(import_ghtorrent(space, dumps, observed_at, settings.swap_followers))

    outcome = _summary(done, passed_over, "followers" in dumps)
    if errors or not done:
        nothing = f"No file has columns of profiles (read: {', '.join(passed_over[:10])})."
        fail_with(errors or [nothing], outcome.notes[:1] if done else [])
    return outcome


@contextmanager
def _collecting(errors: list[str]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        errors.append(str(error))


def _summary(done: list[Imported], passed_over: list[str], has_followers: bool) -> Outcome:
    repos, users = sum(each.repos for each in done), sum(each.users for each in done)
    notes = [f"Imported facts (repositories: {repos:,}, users: {users:,})."]
    if has_followers and done and (leader := done[-1].most_followed):
        notes.append(
            f"The most followed user is {leader[1]} ({leader[0]:,}). If that is someone who "
            "follows many instead, import again with --swap-followers."
        )
    if passed_over:
        notes.append(f"Passed over, with no columns of profiles: {', '.join(passed_over[:20])}")
    rows = [
        {
            "source": each.name,
            "repositories": each.repos,
            "users": each.users,
            "skipped": each.skipped,
        }
        for each in done
    ]
    return Outcome(notes, [Table("Imported", rows)])
