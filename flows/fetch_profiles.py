"""The profiles of a cohort's users, from the GitHub API."""

from flows.runtime.flow import command_flow
from flows.settings.fetch import FetchProfilesSettings
from storage.github.users import FRESH_FOR
from tasks.fetch import fetch_user_profiles
from tasks.runtime.outcome import Outcome


@command_flow
def fetch_profiles(settings: FetchProfilesSettings) -> Outcome:
    tally = fetch_user_profiles(
        settings.space,
        settings.cohort,
        settings.users,
        "all" in settings.force,
        settings.api_url,
        settings.token_secret,
    )
    notes = [f"Stored {tally.stored:,} profiles, of {tally.users:,} users."]
    if tally.fresh:
        notes.append(
            f"{tally.fresh:,} were asked for in the last {FRESH_FOR.days} days. "
            "`--force all` asks again."
        )
    if tally.missing:
        notes.append(f"{tally.missing:,} are deleted or renamed, and have no profile.")
    if tally.failed:
        notes.append(f"{tally.failed:,} could not be read. {tally.reason}")
    if tally.stored:
        notes.append(
            "Type and country count at once. Followers and the other counts count from the first "
            "origin after now, since they were not known earlier."
        )
    return Outcome(notes)
