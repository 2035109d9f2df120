"""The settings of `backfill`."""

import calendar
import re
from datetime import date
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from flows.settings.base import RunSettings
from storage.errors import InputError
from storage.names import parse_repo

ARCHIVE = "https://data.gharchive.org"
_PATTERN = r"^(\d{4})-(\d\d?)(?:-(\d\d?))?$"


def _address_or_folder(source: str | Path) -> str | Path:
    if re.match(r"(?i)https?://[^/]", str(source)):
        return str(source)
    if "://" in str(source):
        raise ValueError("give an http or https address, or a folder")
    return Path(source)


ArchiveSource = Annotated[str | Path, AfterValidator(_address_or_folder)]


class BackfillSettings(RunSettings):
    """Which hours of GH Archive to store, and where to get them."""

    first_month: str = Field(description="The first month, as 2024-01, or day, as 2024-01-15.")
    last_month: str | None = Field(
        default=None, description="The last month or day, included. By default, the first."
    )
    source: ArchiveSource = Field(
        default=ARCHIVE, description="The archive or a mirror of it: an address, or a folder."
    )
    repo: list[str] = Field(default=[], description="Keep only these repositories (owner/name).")
    owner: list[str] = Field(default=[], description="Keep only these owners' repositories.")
    repos_file: Path | None = Field(
        default=None, description="Keep only the repositories listed in this file."
    )
    refresh: bool = Field(
        default=False, description="Also take stored hours whose files have been rewritten."
    )
    connections: int = Field(default=4, ge=1, le=32, description="Downloads at a time.")
    retries: int = Field(
        default=4, ge=0, le=20, description="Further attempts at an hour, after growing pauses."
    )

    @property
    def days(self) -> tuple[date, date]:
        """The first and the last day."""
        return _days(self.first_month)[0], _days(self.last_month or self.first_month)[1]

    @field_validator("first_month", "last_month")
    @classmethod
    def _is_month(cls, text: str | None) -> str | None:
        if text is not None:
            _days(text)
        return text

    @field_validator("repo")
    @classmethod
    def _are_repos(cls, repos: list[str]) -> list[str]:
        try:
            return [parse_repo(repo) for repo in repos]
        except InputError as error:
            raise ValueError(str(error)) from None

    @field_validator("owner")
    @classmethod
    def _are_owners(cls, owners: list[str]) -> list[str]:
        for owner in owners:
            if not re.fullmatch(r"[\w.-]+", owner):
                raise ValueError(f"{owner!r} is not an owner. Give a login, once for each owner.")
        return owners

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        first, last = self.days
        if last < first:
            raise ValueError(f"{self.last_month} is before {self.first_month}. Swap them.")
        return self


def _days(text: str) -> tuple[date, date]:
    found = re.match(_PATTERN, text.strip())
    if not found:
        raise ValueError("write a month as 2024-01, or a day as 2024-01-15")
    first = date(int(found[1]), int(found[2]), int(found[3] or 1))
    if found[3]:
        return first, first
    return first, first.replace(day=calendar.monthrange(first.year, first.month)[1])
