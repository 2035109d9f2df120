"""Repository names as people write them: `owner/name`, or any address of the repository."""

import re
from collections.abc import Sequence

from storage.errors import InputError

# Written for both Python's engine and the one in polars, which applies it to whole columns.
# The name is the first group that matched: in an address, more path may follow it.
_NAME = r"([A-Za-z0-9_][A-Za-z0-9_.-]*/[A-Za-z0-9_.-]+?)(?:\.git)?"
_HOST = r"(?i:(?:[a-z+]+://)?(?:[^@/ ]+@)?(?:api\.github\.com/repos/|(?:www\.)?github\.com[:/]))"
REPO_PATTERN = rf"^(?:{_HOST}{_NAME}(?:[/?#].*)?|{_NAME}/?)$"
NOT_A_REPO_PATTERN = r"(?i)^(?:www\.)?github\.com/|/\.\.?$"
NAMES_SHOWN = 10


def parse_repo(text: str) -> str:
    """Return `owner/name`, in the letter case given."""
    match = re.match(REPO_PATTERN, text.strip())
    name = match and (match[1] or match[2])
    if not name or re.search(NOT_A_REPO_PATTERN, name):
        shown = re.sub(r"(?<=://)\S*@", "", text)  # an address may hold a token
        raise InputError(f"{shown!r} is not a repository. Write owner/name or its GitHub address.")
    return name


def parse_owner(text: str) -> str:
    """Return a login, or the address of its page, as a login in lower case."""
    return text.strip().rstrip("/").rpartition("/")[2].removeprefix("@").lower()


def some_names(names: Sequence[str], most: int = NAMES_SHOWN) -> str:
    """Return the first few names and the number of the others, for a message."""
    more = len(names) - most
    return ", ".join(names[:most]) + (f" and {more:,} more" if more > 0 else "")
