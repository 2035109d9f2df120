"""The profiles of a cohort's users, from the GitHub API."""

from flows.runtime.flow import command_flow
from flows.settings.fetch import FetchProfilesSettings
from tasks.fetch import ProfileTally, fetch_user_profiles


@command_flow
def fetch_profiles(settings: FetchProfilesSettings) -> ProfileTally:
    """Get the profiles of a cohort's users from the GitHub API."""
    return fetch_user_profiles(
        settings.space,
        settings.cohort,
        limit=settings.users,
        again="all" in settings.force,
        api_url=settings.api_url,
        token_secret=settings.token_secret,
    )
