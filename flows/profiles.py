"""`profiles import`: facts about repositories and users into the store."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from flows.cli.summaries.profiles import total_sentence
from flows.runtime.flow import command_flow
from flows.runtime.partial import fail_with
from flows.settings.profiles import ImportProfilesSettings
from storage.errors import InputError
from storage.names import some_names
from storage.tables.folders import list_files
from storage.tables.ghtorrent.dumps import dump_table
from storage.tables.layout import MissingColumn
from tasks.profiles import Imported, import_ghtorrent, import_table


@dataclass(frozen=True)
class ProfileImport:
    """What `profiles import` stored, and the tables in its folders that hold no profiles."""

    imported: list[Imported]
    passed_over: list[Path]


@command_flow
def import_profiles(settings: ImportProfilesSettings) -> ProfileImport:
    """Store the facts in each table. A bad one fails the run, but the others are kept."""
    space, observed_at = settings.space, settings.observed_at
    listing = list_files(settings.paths, space.root)
    done: list[Imported] = []
    errors: list[str] = []
    passed_over: list[Path] = []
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
                passed_over.append(path)
    if dumps:
        with _collecting(errors):
            done.append(import_ghtorrent(space, dumps, observed_at, settings.swap_followers))

    if errors or not done:
        names = some_names([path.name for path in passed_over])
        nothing = f"No file has columns of profiles (read: {names})."
        fail_with(errors or [nothing], [total_sentence(done)] if done else [])
    return ProfileImport(done, passed_over)


@contextmanager
def _collecting(errors: list[str]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        errors.append(str(error))
