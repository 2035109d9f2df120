"""The task that brings repositories up to date with git, and asks GitHub what git cannot tell."""

import time
from dataclasses import replace

from prefect import task
from prefect.cache_policies import NO_CACHE

from storage.errors import InputError
from storage.git.remote import GITHUB, Remote
from storage.git.update import Updated, update
from storage.github.address import serves_github_com
from storage.github.client import Client
from storage.github.standing import Standing, read_standings
from storage.github.state import choose_address
from storage.store.store import Store
from storage.workspace import Workspace
from tasks.fetch import find_token
from tasks.runtime.progress import progress

_LONGEST_WAIT_IN_SECONDS = 60
_UNKNOWN = "whether a repository is archived or has moved, its stars and its open issues"


@task(task_run_name="update repositories", cache_policy=NO_CACHE)
def update_repos(
    workspace: Workspace,
    remotes: list[Remote],
    api_url: str | None = None,
    token_secret: str | None = None,
) -> Updated:
    """Store the new commits of repositories, which must have different names.

    A transfer that fails in passing is tried again by itself, so the task needs no retries.
    """
    standings, notes = _ask_github(workspace, remotes, api_url, find_token(token_secret))
    with progress("Updating the repositories", len(remotes)) as advance:
        return replace(update(workspace, remotes, standings, advance), notes=notes)


def _ask_github(
    workspace: Workspace, remotes: list[Remote], api_url: str | None, token: str | None
) -> tuple[dict[str, Standing], list[str]]:
    """Return the standings by name, and a note if some are unknown. The commits need none."""
    if not token:
        return {}, [f"Without a token in GITHUB_TOKEN, these are unknown: {_UNKNOWN}."]
    address = choose_address(Store(workspace), api_url)
    if not serves_github_com(address):
        return {}, [f"{address} is not asked about github.com, so these are unknown: {_UNKNOWN}."]
    names = [remote.name for remote in remotes if remote.host == GITHUB]
    standings: dict[str, Standing] = {}
    try:
        with Client(address, token, sleep=_wait_briefly) as client:
            standings.update(read_standings(client, names))
    except InputError as error:
        return standings, [f"GitHub's API failed, so these may be unknown: {_UNKNOWN}. {error}"]
    return standings, []


def _wait_briefly(seconds: float) -> None:
    if seconds > _LONGEST_WAIT_IN_SECONDS:
        raise InputError("The token's rate limit is used up.")
    time.sleep(seconds)
