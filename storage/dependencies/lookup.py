"""Asks deps.dev for packages' repositories, and remembers its answers in the workspace."""

import threading
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from urllib.parse import quote

import httpx
import msgspec
from filelock import FileLock
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_exponential

from storage.atomic import replacing
from storage.dependencies.addresses import repository_among, repository_at
from storage.dependencies.dependency import Dependency
from storage.errors import InputError
from storage.git.remote import Remote

SYSTEMS = {"pypi": "pypi", "npm": "npm", "cargo": "cargo", "golang": "go", "maven": "maven"}
SYSTEMS |= {"nuget": "nuget", "gem": "rubygems"}
ASK_AGAIN_AFTER = timedelta(days=30)
_AT_ONCE = 8
# After this many packages in a row have failed every try, the service itself is down.
_MAX_FAILURES = 8


class Answer(msgspec.Struct, frozen=True):
    """What deps.dev said of a package, and when."""

    asked_at: datetime
    is_known: bool
    repository: Remote | None = None


class RememberedAnswers:
    """The file of deps.dev's answers, which several runs may add to at once."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def read(self) -> dict[str, Answer]:
        """Return the answers by `answer_key`."""
        if not self._path.exists():
            return {}
        try:
            return msgspec.json.decode(self._path.read_bytes(), type=dict[str, Answer])
        except msgspec.DecodeError as error:
            raise InputError(f"{self._path} is damaged. Delete it, and use --lookup.") from error

    def add(self, answers: dict[str, Answer]) -> None:
        """Store new answers in place of older ones for the same packages."""
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self._path.with_suffix(".lock")), replacing(self._path) as draft:
            draft.write_bytes(msgspec.json.encode(self.read() | answers, order="sorted"))


def answer_key(dependency: Dependency) -> str:
    """Return the package's key. Unlike a purl, it keeps the letter case, which matters to npm."""
    return f"{dependency.ecosystem}/{dependency.name}"


def look_up(
    dependencies: Iterable[Dependency], address: str, remembered: RememberedAnswers
) -> dict[str, str]:
    """Ask about each package that has no recent answer. Return why, for those that failed."""
    known, recent = remembered.read(), datetime.now(UTC) - ASK_AGAIN_AFTER
    wanted = {answer_key(dependency): dependency for dependency in dependencies}
    keys = [key for key in wanted if key not in known or known[key].asked_at < recent]
    answers: dict[str, Answer] = {}
    failures: dict[str, str] = {}
    in_a_row: list[str] = []
    stopped = threading.Event()

    def ask(key: str) -> None:
        if stopped.is_set():
            failures[key] = "the service was not answering"
            return
        try:
            answers[key] = _answer(client, wanted[key])
            in_a_row.clear()
        except (httpx.HTTPError, ValueError, LookupError, TypeError, AttributeError) as error:
            failures[key] = _cause(error)
            in_a_row.append(key)
            if len(in_a_row) >= _MAX_FAILURES:
                stopped.set()

    headers = {"User-Agent": "gitevolve"}
    with (
        httpx.Client(base_url=address, headers=headers, timeout=15) as client,
        ThreadPoolExecutor(_AT_ONCE) as pool,
    ):
        try:
            list(pool.map(ask, keys))
        finally:
            stopped.set()
            remembered.add(dict(answers))
    return failures


def _answer(client: httpx.Client, dependency: Dependency) -> Answer:
    """Ask about the default version: where a project is developed now matters, not where it was."""
    now = datetime.now(UTC)
    path = f"/v3/systems/{SYSTEMS[dependency.ecosystem]}/packages/{quote(dependency.name, safe='')}"
    versions = (_get(client, path) or {}).get("versions", [])
    names = [each["versionKey"]["version"] for each in versions if each.get("isDefault")]
    names += [dependency.version, *(each["versionKey"]["version"] for each in versions[-1:])]
    is_known = False
    for name in dict.fromkeys(filter(None, names)):
        if version := _get(client, f"{path}/versions/{quote(name, safe='')}"):
            is_known = True
            if repository := _repository(version):
                return Answer(now, True, repository)
    return Answer(now, is_known)


def _repository(version: dict[str, Any]) -> Remote | None:
    """Prefer a source that an attestation vouches for to one that the publisher only declared."""
    sources = sorted(
        (
            each
            for each in version.get("relatedProjects", [])
            if each["relationType"] == "SOURCE_REPO"
        ),
        key=lambda each: each.get("relationProvenance") == "UNVERIFIED_METADATA",
    )
    found = (repository_at(each["projectKey"]["id"]) for each in sources)
    links = ((link["label"], link["url"]) for link in version.get("links", []))
    return next(filter(None, found), None) or repository_among(links)


@retry(
    retry=retry_if_exception_type(httpx.HTTPError),
    stop=stop_after_attempt(3),
    wait=wait_exponential(),
    reraise=True,
)
def _get(client: httpx.Client, path: str) -> Any:
    response = client.get(path)
    # A web page is the answer of a proxy or of another server, and says nothing of the package.
    is_unknown = response.status_code == 404 and "html" not in response.headers.get(
        "Content-Type", ""
    )
    return None if is_unknown else response.raise_for_status().json()


def _cause(error: Exception) -> str:
    if isinstance(error, httpx.HTTPStatusError):
        return f"it answered {error.response.status_code}"
    if isinstance(error, httpx.HTTPError):
        return "it could not be reached"
    return "its answer could not be read"
