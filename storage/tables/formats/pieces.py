"""Reads a table of any supported format piece by piece, so that its size does not matter."""

import lzma
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import polars as pl
from backports.zstd import ZstdError
from isal.isal_zlib import error as IsalError
from xopen import xopen

from storage.errors import InputError
from storage.tables.formats.delimited import read_delimited
from storage.tables.formats.records import read_records
from storage.tables.formats.typed import read_parquet, read_workbook
from storage.tables.layout import Layout, Piece

_DAMAGE: tuple[type[Exception], ...] = (EOFError, IsalError, ZstdError, lzma.LZMAError, zlib.error)  # type: ignore[assignment]
_WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}


@contextmanager
def explaining(path: Path) -> Iterator[None]:
    """Turn a failure to read the file into a message that names it."""
    try:
        yield
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as CSV UTF-8.") from error
    except UnicodeEncodeError as error:
        raise InputError(
            f"{path} has half a character in {error.object[:60]!a}. Mend it."
        ) from error
    except _DAMAGE as error:
        raise InputError(f"{path} is cut short or damaged ({error}). Get it again.") from error
    except pl.exceptions.PolarsError as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"{path} has a column that is not plain text ({reason}).") from error
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror or error}.") from error


def open_text(path: Path, errors: str) -> IO[str]:
    """Open a file as UTF-8 text, undoing any compression."""
    return xopen(path, "rt", threads=0, encoding="utf-8-sig", errors=errors)


def format_of(path: Path) -> str:
    """Tell a file's format by its content, since exports often have a wrong extension or none."""
    with explaining(path), xopen(path, "rb", threads=0) as stream:
        head = stream.read(4096)
    text = head.removeprefix(b"\xef\xbb\xbf").lstrip()
    if path.suffix.lower() in _WORKBOOKS and head.startswith((b"PK", b"\xd0\xcf")):
        return "workbook"
    if head.startswith(b"PAR1"):
        return "parquet"
    if not text:
        raise InputError(f"{path} is empty. Export it again.")
    if head.startswith(b"PK\x03\x04"):
        raise InputError(f"{path} is a zip archive. Unpack it first.")
    if b"\0" in head[:16]:
        raise InputError(f"{path} is neither UTF-8 text nor Parquet. Save it as CSV UTF-8.")
    if text.startswith(b"<"):
        raise InputError(f"{path} is a web page or XML, not a table. Download the raw file.")
    return "json" if text.startswith((b"{", b"[", b"```json", b"//")) else "text"


def read_pieces(path: Path, layout: Layout, errors: str = "replace") -> Iterator[Piece]:
    """Yield the layout's columns of a table in any format, some rows at a time.

    `errors` is for decoding. Names are ASCII, so by default a bad byte elsewhere is harmless.
    """
    form = format_of(path)
    with explaining(path):
        if form == "workbook":
            yield from read_workbook(path, layout)
        elif form == "parquet":
            with _seekable(path) as file:
                yield from read_parquet(path, file, layout)
        else:
            with open_text(path, errors) as stream:
                read = read_records if form == "json" else read_delimited
                yield from read(path, stream, layout)


@contextmanager
def _seekable(path: Path) -> Iterator[IO[bytes]]:
    """Open a Parquet file, unpacking a compressed one first because it is read from its end."""
    with path.open("rb") as file:
        if file.read(4) == b"PAR1":
            yield file
            return
    with xopen(path, "rb", threads=0) as packed, tempfile.TemporaryFile() as unpacked:
        shutil.copyfileobj(packed, unpacked)
        yield unpacked
