"""Tasks that read from GitHub. Each finds the token itself, so that it is in no task's inputs."""

import math
import os
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

import humanize
from prefect import State, task
from prefect.cache_policies import NO_CACHE

from storage.cohort import Cohort
from storage.errors import InputError
from storage.github.answers import Outage, ServiceDown
from storage.github.client import Client
from storage.github.cohort import what_is_wanted
from storage.github.estimate import estimate_profile_time
from storage.github.fetch import Fetched, fetch_cohort
from storage.github.state import choose_address
from storage.github.users import (
    USERS_A_REQUEST,
    fetch_profiles,
    give_up_lost_profiles,
    most_active,
    recently_asked,
)
from storage.store.store import Store
from storage.workspace import Workspace
from tasks.runtime.progress import progress, say

DEFAULT_SECRET = "github-token"
USERS_A_COMMIT = 250


@dataclass
class ProfileTally:
    """What became of a cohort's users. `reason` says why the last failure happened."""

    users: int
    fresh: int
    stored: int = 0
    missing: int = 0
    failed: int = 0
    reason: str = ""


def _may_pass(task: object, task_run: object, state: State) -> bool:
    return isinstance(state.result(raise_on_failure=False), Outage | ServiceDown)


# A second attempt carries on from what the first stored. The client waits out rate limits itself.
_RETRIES: dict[str, Any] = {
    "retries": 1,
    "retry_delay_seconds": 30,
    "retry_condition_fn": _may_pass,
}


@task(task_run_name="fetch history", cache_policy=NO_CACHE, **_RETRIES)
def fetch_history(
    workspace: Workspace,
    cohort: Cohort,
    since: str,
    types: list[str],
    search: str | None,
    save_as: str | None,
    api_url: str | None,
    token_secret: str | None,
) -> Fetched:
    """Fetch a cohort's history. It is one task, since GitHub asks for one request at a time."""
    address = choose_address(Store(workspace), api_url)
    wanted = what_is_wanted(workspace, cohort, search, save_as, address)
    with Client(address, find_token(token_secret), say) as client:
        return fetch_cohort(client, workspace, wanted, since, types, say, progress)


@task(task_run_name="fetch profiles", cache_policy=NO_CACHE, **_RETRIES)
def fetch_user_profiles(
    workspace: Workspace,
    cohort: Cohort,
    limit: int | None,
    again: bool,
    api_url: str | None,
    token_secret: str | None,
) -> ProfileTally:
    """Fetch the profiles of a cohort's most active users, but for those that are still fresh."""
    store = Store(workspace)
    token = find_token(token_secret)
    if not token:
        raise InputError(
            "Profiles come from GitHub's GraphQL API, which allows no anonymous requests. Put a "
            "token in GITHUB_TOKEN; it needs no scopes."
        )
    give_up_lost_profiles(store)
    # The store's last day is seldom whole, and its users count too.
    events = store.select(cohort, store.end(cohort) + timedelta(days=1)).events
    logins = most_active(events)[:limit]
    fresh = set() if again else recently_asked(store, datetime.now(UTC))
    due = [login for login in logins if login not in fresh]
    tally = ProfileTally(users=len(logins), fresh=len(logins) - len(due))
    if due:
        requests = math.ceil(len(due) / USERS_A_REQUEST)
        duration = humanize.naturaldelta(estimate_profile_time(requests))
        say(f"Fetching {len(due):,} profiles: roughly {requests:,} requests and {duration}.")
        with Client(choose_address(store, api_url), token, say) as client:
            _fetch_in_parts(client, store, due, tally)
        store.compact()
    return tally


def _fetch_in_parts(client: Client, store: Store, logins: list[str], tally: ProfileTally) -> None:
    with progress("Fetching profiles", len(logins)) as advance:
        for start in range(0, len(logins), USERS_A_COMMIT):
            part = logins[start : start + USERS_A_COMMIT]
            profiles = fetch_profiles(client, store, part)
            tally.stored += len(profiles.facts)
            tally.missing += len(profiles.missing)
            tally.failed += len(profiles.failed)
            tally.reason = next(iter(profiles.failed.values()), tally.reason)
            if not profiles.facts and not profiles.missing and len(part) > USERS_A_REQUEST:
                raise InputError(f"GitHub gave none of {len(part)} profiles. {tally.reason}")
            advance(len(part))


def find_token(secret: str | None) -> str | None:
    """Return the token from the named Prefect secret, else the environment, else the usual one."""
    if secret is None:
        for variable in ("GITHUB_TOKEN", "GH_TOKEN"):
            if token := os.environ.get(variable, "").strip():
                return token

    from prefect.blocks.system import Secret

    try:
        return str(Secret.load(secret or DEFAULT_SECRET).get()).strip()  # type: ignore[union-attr]
    except ValueError:
        if secret is None:
            return None
        raise InputError(
            f"The Prefect server has no secret named {secret!r}. Add it under Blocks in the UI, or "
            "put the token in GITHUB_TOKEN."
        ) from None
