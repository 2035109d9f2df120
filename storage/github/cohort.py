"""From the names, owners and searches that a user gives to repositories, and to a saved cohort."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import msgspec

from storage.atomic import replacing
from storage.cohort import Cohort, cohort_path, load_cohort, save_cohort
from storage.errors import InputError
from storage.github.answers import Outage, Refused
from storage.github.client import Client
from storage.github.repos import Repo, look_up, owned_by
from storage.github.search import search
from storage.github.state import FetchState
from storage.names import parse_repo
from storage.store.cohorts import listed_repos
from storage.store.store import Store
from storage.workspace import Workspace

DEFAULT_NAME = "fetched"


class Recipe(msgspec.Struct):
    """What a saved cohort follows: asked again at each fetch, so that new repositories join."""

    owners: list[str] = []
    searches: list[str] = []

    def __or__(self, other: "Recipe") -> "Recipe":
        return Recipe(
            sorted({*self.owners, *other.owners}), sorted({*self.searches, *other.searches})
        )


@dataclass(frozen=True)
class Wanted:
    """What a fetch was asked for, and the cohort in which to save it."""

    names: list[str]
    recipe: Recipe
    save_as: str
    adds: bool  # to what is saved under that name, rather than replacing it

    @property
    def lookups(self) -> int:
        """How many names, owners and searches there are to look up."""
        return len(self.names) + len(self.recipe.owners) + len(self.recipe.searches)


@dataclass
class Found:
    """What the look-ups gave. The dictionaries are by repository id."""

    repos: dict[int, Repo] = field(default_factory=dict)
    former_names: dict[int, list[str]] = field(default_factory=dict)
    gone: dict[int, str] = field(default_factory=dict)
    kept: list[str] = field(default_factory=list)  # not readable now, and still in the cohort
    problems: list[str] = field(default_factory=list)


def what_is_wanted(
    workspace: Workspace, cohort: Cohort, query: str | None, save_as: str | None, address: str
) -> Wanted:
    """Return what the options ask for, after every check that needs no request."""
    if save_as is not None:
        cohort_path(workspace, save_as)
    if query is not None and not query.strip():
        raise InputError("--search is empty. Give words to look for, such as --search CVE-2026.")
    if cohort == Cohort() and not query:
        if not cohort_path(workspace, DEFAULT_NAME).exists():
            raise InputError(
                "Say what to fetch, with --repo, --owner, --repos-file, --search or --cohort."
            )
        cohort = Cohort(saved=DEFAULT_NAME)
    recipe = Recipe(searches=[query] if query else [])
    if cohort.description or cohort.top or cohort.sample:
        names = _chosen_from_store(workspace, cohort)
    else:
        names = [parse_repo(_without_host(text, address)) for text in cohort.repo]
        names += listed_repos(workspace, cohort)
        recipe |= Recipe(owners=[_parse_owner(text, address) for text in cohort.owner])
        if cohort.saved:
            recipe |= _load_recipe(workspace, cohort.saved)
    if save_as is None and not query and cohort == Cohort(saved=cohort.saved):
        save_as = cohort.saved
    return Wanted(names, recipe, save_as or DEFAULT_NAME, adds=save_as is None)


def find(
    client: Client,
    wanted: Wanted,
    states: dict[int, FetchState],
    say: Callable[[str], None],
    advance: Callable[[int], None],
) -> Found:
    """Look up the repositories, and call `advance` once for each owner, search and name."""
    found = Found()
    for owner in wanted.recipe.owners:
        try:
            repos = owned_by(client, owner)
        except (Refused, Outage) as error:
            repos = []
            found.problems.append(f"{owner}: its repositories could not be listed. {error}")
        if repos is None:
            found.problems.append(f"{owner}: GitHub has no such account.")
        found.repos |= {repo.id: repo for repo in repos or []}
        advance(1)
    for query in wanted.recipe.searches:
        found.repos |= {repo.id: repo for repo in search(client, query, say)}
        advance(1)
    listed = {repo.full_name.lower(): repo for repo in found.repos.values()}
    stored: dict[str, list[int]] = {}
    for repo_id, state in states.items():
        stored.setdefault(state.name.lower(), []).append(repo_id)
    for key, name in {name.lower(): name for name in wanted.names}.items():
        try:
            _find_name(client, name, listed.get(key), stored.get(key, []), found)
        except (Refused, Outage) as error:
            found.problems.append(f"{name}: not fetched. {error}")
            found.kept.append(name)
        advance(1)
    for repo in found.repos.values():
        if repo.id in states:
            _note_move(found, repo, states[repo.id].name)
    return found


def save(workspace: Workspace, wanted: Wanted, found: Found) -> int:
    """Save the cohort, and return its size."""
    names = [repo.full_name for repo in found.repos.values()] + found.kept
    recipe = wanted.recipe
    path = cohort_path(workspace, wanted.save_as)
    if wanted.adds and path.exists():
        former = {name.lower() for moved in found.former_names.values() for name in moved}
        earlier = load_cohort(workspace, wanted.save_as)
        names = [name for name in earlier if name.lower() not in former] + names
        recipe |= _load_recipe(workspace, wanted.save_as)
    unique = {name.lower(): name for name in names}
    with replacing(path.with_suffix(".json")) as draft:
        draft.write_bytes(msgspec.json.encode(recipe))
    save_cohort(workspace, wanted.save_as, unique.values())
    return len(unique)


def _find_name(
    client: Client, name: str, listed: Repo | None, stored_ids: list[int], found: Found
) -> None:
    repo = listed or look_up(client, f"/repos/{name}")
    holders = [repo] if repo else []
    # A name is free for another repository once its holder has moved or gone.
    for repo_id in stored_ids:
        if repo is None or repo_id != repo.id:
            if former := look_up(client, f"/repositories/{repo_id}"):
                holders.append(former)
            else:
                found.gone[repo_id] = name
    for holder in holders:
        found.repos[holder.id] = holder
        _note_move(found, holder, name)
    if not holders and stored_ids:
        found.kept.append(name)
    elif not holders:
        found.problems.append(
            f"{name}: not found. Check the spelling; a private one needs a token that can read it."
        )


def _note_move(found: Found, repo: Repo, name: str) -> None:
    known = [repo.full_name, *found.former_names.get(repo.id, [])]
    if name.lower() not in {other.lower() for other in known}:
        found.former_names.setdefault(repo.id, []).append(name)


def _chosen_from_store(workspace: Workspace, cohort: Cohort) -> list[str]:
    store = Store(workspace)
    try:
        return store.select(cohort, store.end(cohort)).repos["repo"].to_list()
    except InputError as error:
        raise InputError(
            "--description, --top and --sample choose among stored repositories; --search looks "
            f"on GitHub. {error}"
        ) from None


def _load_recipe(workspace: Workspace, name: str) -> Recipe:
    path = cohort_path(workspace, name).with_suffix(".json")
    return msgspec.json.decode(path.read_bytes(), type=Recipe) if path.exists() else Recipe()


def _without_host(text: str, address: str) -> str:
    """An Enterprise URL is read as the same URL on github.com would be."""
    host = (urlsplit(address).hostname or "").removeprefix("api.")
    return re.sub(rf"(?i)(^|[/@]){re.escape(host)}(?=[:/])", r"\1github.com", text.strip(), count=1)


def _parse_owner(text: str, address: str) -> str:
    pattern = r"(?:(?:https?://)?(?:www\.)?github\.com/(?:orgs/)?|@)?(\w[\w-]*)/?"
    match = re.fullmatch(pattern, _without_host(text, address), re.ASCII)
    if not match:
        raise InputError(f"{text!r} is not an account. Give --owner its name or its address.")
    return match[1].lower()
