"""Text in blocks of whole lines, with a bound on a line's length."""

from collections.abc import Iterator
from pathlib import Path
from typing import IO

from storage.errors import InputError

BLOCK = 8 << 20
LONGEST_RECORD = 64 << 20


def read_line(path: Path, stream: IO[str]) -> str:
    """Read one line, and refuse one that is past the limit."""
    line = stream.readline(LONGEST_RECORD)
    if len(line) == LONGEST_RECORD:
        raise InputError(
            f"{path} has a line of over {LONGEST_RECORD >> 20} MB. Save it with one row a line."
        )
    return line


def read_blocks(path: Path, stream: IO[str]) -> Iterator[str]:
    """Yield the text in blocks of whole lines."""
    while block := stream.read(BLOCK):
        yield block + read_line(path, stream)
