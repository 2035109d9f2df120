"""Writes the stored events to a file."""

from flows.cli.outcome import Outcome
from flows.settings.export import ExportSettings
from storage.store.store import Store


def export(settings: ExportSettings) -> Outcome:
    """Write the cohort's stored events to a Parquet or CSV file."""
    store, path = Store(settings.space), settings.space.resolve(settings.file)
    events = store.export(settings.cohort, path, settings.seed)
    notes = [f"Exported {events:,} events.", *store.missing(settings.cohort)]
    return Outcome(notes, files=[path])
