"""Lists of repositories: one a line, or a table with a column of them."""

import re
from collections.abc import Iterator
from pathlib import Path

from storage.errors import InputError
from storage.names import parse_repo
from storage.tables import cells
from storage.tables.columns import REPO_LIST
from storage.tables.formats.pieces import explaining, format_of, open_text, read_pieces

_BULLET = re.compile(r"^\s*(?:[-*+\u2022]|\d+[.)])\s+")
_MARKDOWN_LINK = re.compile(r"\[[^\[\]]*\]\(([^()]*)\).*")
_COMMENT = re.compile(r"(?:^|\s)#.*|^```.*")
_BETWEEN = re.compile(r"[\s,;|\"'`<>\[\]]+")


def read_repo_list(path: Path) -> list[str]:
    """Each repository once, in the file's order."""
    names: dict[str, str] = {}
    for name in _from_lines(path) if _is_plain_list(path) else _from_table(path):
        names.setdefault(name.lower(), name)
    if not names:
        raise InputError(f"{path} lists no repository. Write one owner/name a line.")
    return list(names.values())


def _words(line: str) -> list[str]:
    line = _MARKDOWN_LINK.sub(r"\1", _BULLET.sub("", _COMMENT.sub("", line)))
    return [word for word in _BETWEEN.split(line) if word]


def _is_plain_list(path: Path) -> bool:
    """Unless a header that names the column comes before the first repository."""
    if format_of(path) in ("parquet", "workbook"):
        return False
    with explaining(path), open_text(path, "replace") as stream:
        head = stream.read(1 << 16)
    if re.match(r"[\s\[]*\{", head):
        return False
    for line in head.split("\n"):
        if any("/" in word for word in _words(line)[:1]):
            return True
        if not line.startswith("#") and "repo" in REPO_LIST.find(re.split(r"[,;\t|]", line)):
            return False
    return True


def _from_lines(path: Path) -> Iterator[str]:
    with explaining(path), open_text(path, "replace") as stream:
        for number, line in enumerate(stream, start=1):
            words = _words(line)
            # Words after the names are remarks, such as the other columns of `gh repo list`.
            count = len(words) if all("/" in word for word in words) else 1
            for word in words[:count]:
                try:
                    yield parse_repo(word)
                except InputError as error:
                    raise InputError(f"{path}, line {number}: {error}") from error


def _from_table(path: Path) -> Iterator[str]:
    for piece in read_pieces(path, REPO_LIST):
        names = cells.repos(piece)
        bad = names.is_null() & ~cells.is_decoration(piece, "repo")
        piece.refuse(bad, "repo", "is not a repository. Write it as owner/name.")
        yield from names.drop_nulls()
