"""`ingest`: archive files and event tables into the store."""

from flows.runtime.flow import command_flow
from flows.runtime.partial import fail_with
from flows.settings.ingest import IngestSettings
from storage.store.adding import Tally
from storage.tables.folders import joint_label, list_files
from tasks.ingest import Ingested, compact_store, ingest_shard, split_files
from tasks.runtime.outcome import Outcome, Table
from tasks.runtime.run import current_run
from tasks.runtime.stage import gather

MOST_SHOWN = 10


@command_flow
def ingest(settings: IngestSettings) -> Outcome:
    listing = list_files(settings.paths, settings.space.root)
    label = joint_label(listing.files) if settings.one_table else None
    shards = [
        ingest_shard.submit(
            settings.space, number, units, settings.table_options, label, settings.replace
        )
        for number, units in enumerate(split_files(listing.files, current_run().workers), start=1)
    ]
    results = [each for shard in gather(shards, "Reading files") for each in shard]

    done, errors, passed_over = [], [], sorted(path.name for path in listing.passed_over)
    for each in sorted(results, key=lambda each: each.files):
        if not each.error:
            done.append(each)
        elif not each.holds_profiles:
            errors.append(each.error)
        elif each.files[0] in listing.found and len(results) > 1:
            passed_over.insert(0, f"{each.files[0].name} (for `gitevolve profiles import`)")
        else:
            errors.append(f"{each.error} If it holds profiles, use `gitevolve profiles import`.")
    if done and settings.compact:
        compact_store(settings.space)
    outcome = _summary(done, passed_over)
    if errors or not done:
        fail_with(errors or ["No file holds events."], outcome.notes[:1] if done else [])
    return outcome


def _summary(done: list[Ingested], passed_over: list[str]) -> Outcome:
    total = _total(done)
    notes = [
        f"Read {total.read:,} records = {total.stored:,} stored + {total.duplicates:,} duplicates"
        f" + {total.skipped:,} skipped."
    ]
    details = [note for each in done for note in each.notes]
    notes += details[:MOST_SHOWN]
    if len(details) > MOST_SHOWN:
        notes.append(f"{len(details) - MOST_SHOWN:,} more remarks. See `gitevolve status`.")
    if passed_over:
        more = len(passed_over) > MOST_SHOWN
        notes.append(f"Passed over: {', '.join(passed_over[:MOST_SHOWN])}{', ...' * more}")
    if len(done) <= MOST_SHOWN:
        groups = [(each.files[0].name + " ..." * (len(each.files) > 1), [each]) for each in done]
    else:
        groups = [
            ("archive files", [each for each in done if each.is_archive]),
            ("tables", [each for each in done if not each.is_archive]),
        ]
    rows = [
        {"source": name, "files": sum(len(each.files) for each in group), **_total(group)._asdict()}
        for name, group in groups
        if group
    ]
    return Outcome(notes, [Table("Ingested", rows)])


def _total(results: list[Ingested]) -> Tally:
    return Tally(*(sum(each.tally[at] for each in results) for at in range(len(Tally._fields))))
