"""Lists of repositories: one a line, or a table with a column of them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from storage.errors import InputError
from storage.names import parse_repo
from storage.tables import cells
from storage.tables.columns import REPO_LIST
from storage.tables.formats.pieces import explaining, format_of, open_text, read_pieces

_BULLET = re.compile(r"^\s*(?:[-*+\u2022]|\d+[.)])\s+")
_MARKDOWN_LINK = re.compile(r"\[[^\[\]]*\]\(([^()\s]*)[^()]*\)")
_IMAGE = re.compile(r"\[!\[[^\[\]]*\]\([^()]*\)\]\([^()]*\)|!\[[^\[\]]*\]\([^()]*\)")  # badges
_ADDRESS = re.compile(r"(?i)(?:^|[/@.])github\.com[:/]")
_SERIES = re.compile(
    r"[^\s,;]+/[^\s,;]+(?:\s*(?:[,;&]|\band\b)[\s,]*(?:and\s+)?[^\s,;]+/[^\s,;]+)*"
)
_COMMENT = re.compile(r"(?:^|\s)#.*|^```.*")
_BETWEEN = re.compile(r"[\s,;|\"'`<>\[\]]+")


def read_repo_list(path: Path) -> list[str]:
    """Return each repository once, in the file's order."""
    names: dict[str, str] = {}
    for name in _from_lines(path) if _is_plain_list(path) else _from_table(path):
        names.setdefault(name.lower(), name)
    if not names:
        raise InputError(f"{path} lists no repository. Write one owner/name a line.")
    return list(names.values())


def _plain(line: str) -> str:
    """Return the line without its bullet and comment, and with each link as its address."""
    line = _BULLET.sub("", _COMMENT.sub("", _IMAGE.sub("", line)))
    return _MARKDOWN_LINK.sub(r" \1 ", line).strip()


def _words(text: str) -> list[str]:
    return [word for word in _BETWEEN.split(text) if word]


def _names(line: str) -> list[str]:
    """Return the names that a line begins with, and those of any GitHub address after them."""
    text = _plain(line)
    words = _words(text)
    if all("/" in word for word in words) and not _MARKDOWN_LINK.search(line):
        return list(map(parse_repo, words))
    # What follows a tab is another column, such as the description in `gh repo list`.
    addresses = []
    for word in filter(_ADDRESS.search, _words(text.partition("\t")[0])):
        with suppress(InputError):  # such as a user's page
            addresses.append(parse_repo(word.strip("().:")))
    series = _SERIES.match(text)
    first = [word for word in _words(series[0]) if "/" in word] if series else words[:1]
    if addresses:
        first = [word for word in first if "/" in word and "://" not in word]
    return [*map(parse_repo, first), *addresses]


def _is_plain_list(path: Path) -> bool:
    """Say no if a header that names the column comes before the first repository."""
    if format_of(path) in ("parquet", "workbook"):
        return False
    with explaining(path), open_text(path, "replace") as stream:
        head = stream.read(1 << 16)
    if re.match(r"[\s\[]*\{", head):
        return False
    for line in head.split("\n"):
        if any("/" in word for word in _words(_plain(line))[:1]):
            return True
        if not line.startswith("#") and "repo" in REPO_LIST.find(re.split(r"[,;\t|]", line)):
            return False
    return True


def _from_lines(path: Path) -> Iterator[str]:
    with explaining(path), open_text(path, "replace") as stream:
        for number, line in enumerate(stream, start=1):
            try:
                yield from _names(line)
            except InputError as error:
                raise InputError(f"{path}, line {number}: {error}") from error


def _from_table(path: Path) -> Iterator[str]:
    for piece in read_pieces(path, REPO_LIST):
        names = cells.repos(piece)
        bad = names.is_null() & ~cells.is_decoration(piece, "repo")
        piece.refuse(bad, "repo", "is not a repository. Write it as owner/name.")
        yield from names.drop_nulls()
