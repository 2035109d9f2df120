"""Where hours come from: a web server or a folder."""

import threading
import time
from concurrent.futures import CancelledError
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from enum import Enum
from pathlib import Path

import httpx

from storage.archive.periods import named_period
from storage.archive.stream import GZIP_MAGIC, MB
from storage.errors import InputError

MAX_DOWNLOAD_BYTES = 2048 * MB  # the largest real hour known has 140 MB
LONGEST_PAUSE = 3600
TIMEOUT = 30


class Transient(InputError):
    """A failure that another attempt may not meet."""


class NoFile(Enum):
    """Why a mirror gave no file for an hour."""

    MISSING = "missing"
    UNCHANGED = "unchanged"


@dataclass(frozen=True)
class File:
    """An hour's file on the local disk."""

    path: Path
    version: str  # changes when the file is rewritten; empty if the source does not say
    label: str  # for messages


class FolderMirror:
    """A folder of hourly files, which may have subfolders."""

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise InputError(
                f"--source {folder} is not a folder. Give a folder of hourly files, or an address "
                "that begins with https://."
            )
        self.label = str(folder)
        self.files = {
            period.name: path
            for path in sorted(folder.rglob("*.json*"))
            if (period := named_period(path.name))
        }

    def get(self, hour: str, version: str | None, scratch: Path) -> File | NoFile:
        """Return an hour's file, unless it is missing or still has this version."""
        if not (path := self.files.get(hour)):
            return NoFile.MISSING
        status = path.stat()
        current = f"{status.st_size}-{status.st_mtime_ns}"
        return NoFile.UNCHANGED if current == version else File(path, current, str(path))

    def close(self) -> None:
        """Close any open connections."""


class WebMirror:
    """A web server of hourly files. All threads hold back when it asks one of them to."""

    def __init__(self, address: str, connections: int, stopping: threading.Event) -> None:
        try:
            self._url = httpx.URL(address)
        except httpx.InvalidURL as error:
            raise InputError(f"--source is not a usable address: {error}.") from None
        self.label = str(self._url.copy_with(userinfo=b"", query=None)).rstrip("/")
        self.has_answered = False
        self._http = httpx.Client(
            headers={"User-Agent": "gitevolve", "Accept-Encoding": "identity"},
            timeout=TIMEOUT,
            follow_redirects=True,
        )
        self._connections = threading.Semaphore(connections)
        self._stopping = stopping
        self._resume_at = 0.0

    def get(self, hour: str, version: str | None, scratch: Path) -> File | NoFile:
        """Return an hour's file, unless it is missing or still has this version."""
        name = f"{hour}.json.gz"
        url = self._url.copy_with(path=f"{self._url.path.rstrip('/')}/{name}")
        file = File(scratch / name, "", f"{self.label}/{name}")
        with self._connections:
            self._hold_back()
            try:
                with self._http.stream("GET", url, headers=_unless(version)) as response:
                    self.has_answered = True
                    return self._receive(response, version, file)
            except httpx.RequestError as error:
                cause = str(error).rstrip(".") or type(error).__name__
                raise Transient(f"{file.label} could not be downloaded: {cause}.") from None

    def close(self) -> None:
        """Close any open connections."""
        self._http.close()

    def _receive(self, response: httpx.Response, version: str | None, file: File) -> File | NoFile:
        status, headers = response.status_code, response.headers
        current = headers.get("etag") or headers.get("last-modified", "")
        if status == 404:
            return NoFile.MISSING
        if version and (status == 304 or (status == 200 and current == version)):
            return NoFile.UNCHANGED
        if status != 200:
            raise self._refusal(response, file.label)
        self._save(response, file)
        return File(file.path, current, file.label)

    def _refusal(self, response: httpx.Response, label: str) -> InputError:
        answer = f"{label} answered {response.status_code} {response.reason_phrase}"
        pause = _seconds_to_wait(response.headers.get("retry-after"))
        if pause is not None:
            self._resume_at = max(self._resume_at, time.monotonic() + pause)
        may_pass = pause is not None or response.status_code in (408, 429)
        return (Transient if may_pass or response.is_server_error else InputError)(f"{answer}.")

    def _hold_back(self) -> None:
        while (pause := self._resume_at - time.monotonic()) > 0:
            if pause > LONGEST_PAUSE:
                raise InputError(f"{self.label} asks for a pause of over an hour.")
            if self._stopping.wait(pause):
                raise CancelledError

    def _save(self, response: httpx.Response, file: File) -> None:
        with file.path.open("w+b") as copy:
            # Raw, since some servers declare the file's own gzip as a transfer encoding.
            for chunk in response.iter_raw():
                if self._stopping.is_set():
                    raise CancelledError
                copy.write(chunk)
                if copy.tell() > MAX_DOWNLOAD_BYTES:
                    limit = f"{MAX_DOWNLOAD_BYTES // MB:,} MB"
                    raise InputError(f"{file.label} is over the limit of {limit} for one hour.")
            copy.seek(0)
            if copy.read(2) != GZIP_MAGIC:
                raise Transient(f"{file.label} is not a gzip file, and may be an error page.")


def _unless(version: str | None) -> dict[str, str]:
    if not version:
        return {}
    return {"If-None-Match" if version.endswith('"') else "If-Modified-Since": version}


def _seconds_to_wait(retry_after: str | None) -> float | None:
    if retry_after is None:
        return None
    if retry_after.isdecimal():
        return float(retry_after)
    try:
        moment = parsedate_to_datetime(retry_after)
    except ValueError:
        return None
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
