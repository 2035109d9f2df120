"""From what a user or a lock file calls a repository to its address and its name in the store."""

import re
from dataclasses import dataclass

from storage.errors import InputError
from storage.names import parse_repo

GITHUB = "github.com"
# The public forges, by the names that npm and package URLs give them.
FORGES = {
    "github": GITHUB,
    "gitlab": "gitlab.com",
    "bitbucket": "bitbucket.org",
    "codeberg": "codeberg.org",
}

# Nothing else is let through: git reads `ext::...` as a command, and `-...` as an option.
_ADDRESS = re.compile(
    r"""
    (?:(?:git\+)?(?P<scheme>https?|ssh|git)://)?
    (?:[^/\s]*@)?+
    (?P<host>\w[\w.-]*)
    (?(scheme)(?::(?P<port>\d+))?[/:]|[/:])
    (?P<path>[\w~][\w.~-]*(?:/\.?[\w~-][\w.~-]*)*)
    /?(?:[@?\#].*)?
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_LONGEST_NAME = 200


@dataclass(frozen=True)
class Remote:
    """A repository on some host. `url` holds no credentials: git's own configuration has those."""

    name: str
    url: str
    host: str


def parse_remote(text: str) -> Remote:
    """Return the repository that `owner/name` on GitHub, or any clone address, stands for.

    The store's names have one slash, so `https://gitlab.com/group/project` is called
    `gitlab.com/group__project`. No GitHub account has a dot in its name, so the two cannot clash.
    """
    text = text.strip()
    match = _ADDRESS.fullmatch(text)
    if not match or len(match["host"] + match["path"]) > _LONGEST_NAME:
        raise _not_a_repository(text)
    scheme, host = (match["scheme"] or "").lower(), match["host"].lower().removeprefix("www.")
    if scheme.startswith("http") and text[match.start("path") - 1] == ":":
        # A password with a slash in it must not pass for a path, and so reach the output.
        raise _not_a_repository(text.rpartition("@")[2])
    if not scheme and "." not in host:
        return _on_github(text, text)
    if host in (GITHUB, f"ssh.{GITHUB}"):
        return _on_github(f"{GITHUB}/{match['path']}", text)
    name = re.sub(r"(\.git)+$", "", match["path"]).replace("/", "__").replace("~", "_")
    authority = ":".join(filter(None, [match["host"].lower(), match["port"]]))
    if scheme == "ssh" or (not scheme and text[match.end("host")] == ":"):
        url = f"ssh://git@{authority}/{match['path']}"
    else:
        url = f"{scheme or 'https'}://{authority}/{match['path']}"
    return Remote(f"{host}/{name}" if "." in host else f"{host}.local/{name}", url, host)


def _on_github(address: str, text: str) -> Remote:
    try:
        name = parse_repo(address)
    except InputError:
        raise _not_a_repository(text) from None
    return Remote(name, f"https://{GITHUB}/{name}.git", GITHUB)


def _not_a_repository(text: str) -> InputError:
    shown = re.sub(r"[^/\s]*@", "", text)
    return InputError(
        f"{shown!r} is not a repository. Write owner/name for GitHub, or an https or ssh address."
    )
