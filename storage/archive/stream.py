"""An archive file as a stream of decoded blocks, within limits on what one file may cost."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from gzip import BadGzipFile
from io import BufferedIOBase
from itertools import islice
from pathlib import Path

from isal import igzip, igzip_lib

from storage.archive import decoding
from storage.archive.records import Event
from storage.errors import InputError

MB = 2**20
BLOCK_BYTES = 1 * MB
HEAD_BYTES = 4096
GZIP_MAGIC = b"\x1f\x8b"

# The longest real record known has 0.25 MB, and the largest hour 1.1 GB.
MAX_RECORD_BYTES = 32 * MB
MAX_FILE_BYTES = 16 * 1024 * MB
MAX_PAGES_BYTES = 128 * MB
MAX_UNREADABLE = 10_000

_ARRAY_OR_INDENTED = re.compile(rb"\s*(\[|\{\s*\n)")


@contextmanager
def unpacked(path: Path, label: str) -> Iterator[BufferedIOBase]:
    """Yield the file's content. Its bytes decide whether to unpack it, as names often mislead."""
    try:
        with path.open("rb") as file:
            # A download that was cut after one byte has only the first half of the mark.
            is_gzip = GZIP_MAGIC.startswith(file.peek(2)[:2])
            yield igzip.IGzipFile(fileobj=file) if is_gzip else file
    except EOFError:
        raise InputError(
            f"{label} is cut short: its gzip stream ends early. Download it again."
        ) from None
    except (BadGzipFile, igzip_lib.IsalError) as error:  # type: ignore[misc]
        raise InputError(f"{label} is a damaged gzip file ({error}). Download it again.") from None
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"Cannot read {label}: {error.strerror}.") from None


def as_text(content: bytes) -> str:
    """Decode JSON in UTF-8, UTF-16 or UTF-32, replacing bytes that are invalid."""
    return content.decode(json.detect_encoding(content), errors="replace")


class Records:
    """Iterates over a file's events a block at a time, and counts the unreadable records."""

    def __init__(self, path: Path, label: str) -> None:
        self.path = path
        self.label = label
        self.unreadable = 0
        self.bytes_read = 0

    def __iter__(self) -> Iterator[list[Event]]:
        self.unreadable = self.bytes_read = 0
        if self.path.is_file() and self.path.stat().st_size == 0:
            raise InputError(f"{self.label} is empty (0 bytes). Download it again.")
        with unpacked(self.path, self.label) as content:
            head = content.read(HEAD_BYTES).removeprefix(codecs.BOM_UTF8)
            if head.lstrip().startswith(b"<"):
                raise InputError(
                    f"{self.label} is an HTML or XML error page, not archive data. The download "
                    "failed or the archive lacks that hour: download it again, or remove the file."
                )
            if _ARRAY_OR_INDENTED.match(head) or head.startswith(
                (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
            ):
                yield from self._pages(head + content.read(MAX_PAGES_BYTES))
                return
            for block in self._blocks(head, content):
                events = decoding.decode_sound(block)
                yield self._readable(decoding.decode_each(block)) if events is None else events

    def _pages(self, content: bytes) -> Iterator[list[Event]]:
        if len(content) > MAX_PAGES_BYTES:
            raise InputError(
                f"{self.label} is over the limit of {MAX_PAGES_BYTES // MB} MB for saved API "
                "pages. Save one record a line, in UTF-8: jq -c '.[]'"
            )
        records = decoding.decode_pages(as_text(content))
        while some := list(islice(records, 1000)):
            yield self._readable(some)

    def _blocks(self, head: bytes, content: BufferedIOBase) -> Iterator[memoryview]:
        """Yield blocks of whole records, in one reused buffer."""
        buffer = bytearray(head) + bytearray(BLOCK_BYTES)
        held = len(head)
        while count := content.readinto(memoryview(buffer)[held : held + BLOCK_BYTES]):
            self._count_bytes(count)
            held += count
            cut = _last_boundary(buffer, held, held - count)
            yield memoryview(buffer)[:cut]
            if cut:
                buffer[: held - cut] = buffer[cut:held]
                held -= cut
            if held > MAX_RECORD_BYTES:
                raise InputError(
                    f"{self.label} has a record over the limit of {MAX_RECORD_BYTES // MB} MB, "
                    "which no real event comes near. Remove that line, or download the file again."
                )
            if len(buffer) < held + BLOCK_BYTES // 2:
                buffer = buffer + bytearray(len(buffer))
        yield memoryview(buffer)[:held]

    def _count_bytes(self, count: int) -> None:
        self.bytes_read += count
        if self.bytes_read > MAX_FILE_BYTES:
            raise InputError(
                f"{self.label} unpacks to more than the limit of {MAX_FILE_BYTES // MB:,} MB. "
                "If it joins many hours, ingest them as separate files."
            )

    def _readable(self, records: Iterable[Event | None]) -> list[Event]:
        events = []
        for record in records:
            if record is not None:
                events.append(record)
                continue
            self.unreadable += 1
            if self.unreadable > MAX_UNREADABLE:
                raise InputError(
                    f"{self.label} has more than {MAX_UNREADABLE:,} unreadable records, so it is "
                    "not archive data or is damaged throughout. Download it again."
                )
        return events


def _last_boundary(buffer: bytearray, end: int, fresh: int) -> int:
    """Return where the last, perhaps unfinished, record begins. `fresh` is where new bytes do."""
    if cut := buffer.rfind(b"\n", 0, end) + 1:
        return cut
    # Some old hours have no line breaks at all.
    brace = end
    while (brace := buffer.rfind(b'{"', fresh, brace)) > 0:
        if decoding.RECORD_START.match(buffer, brace - buffer.startswith(b" ", brace - 1), end):
            return brace
    return 0
