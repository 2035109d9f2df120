"""A cohort's history, straight from the GitHub API."""

from flows.runtime.flow import command_flow
from flows.settings.fetch import FetchSettings
from storage.github.fetch import Fetched
from tasks.fetch import fetch_history


@command_flow
def fetch(settings: FetchSettings) -> Fetched:
    """Get the history of some repositories straight from the GitHub API."""
    return fetch_history(
        settings.space,
        settings.cohort,
        since=settings.since,
        types=list(settings.type),
        search=settings.search,
        save_as=settings.save_as,
        api_url=settings.api_url,
        token_secret=settings.token_secret,
    )
