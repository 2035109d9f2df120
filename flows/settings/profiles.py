"""The settings of `profiles import`."""

from datetime import UTC, date, datetime, time
from pathlib import Path

from pydantic import Field

from flows.settings.base import RunSettings
from storage.tables.options import DateOrder


class ImportProfilesSettings(RunSettings):
    """Which tables of facts to import, and how to read them."""

    paths: list[Path] = Field(
        min_length=1,
        description="Tables of repository or user facts, GHTorrent dumps, or folders of either.",
    )
    observed_on: date | None = Field(
        default=None,
        description="The day on which the counts held; they are used only for later origins. "
        "By default today, or a GHTorrent dump's last day.",
    )
    replace: bool = Field(
        default=False,
        description="Drop what was imported from each file before. By default it is added to.",
    )
    date_order: DateOrder | None = Field(
        default=None, description="Whether 01/02/2024 has the day or the month first."
    )
    swap_followers: bool | None = Field(
        default=None,
        description="Whether GHTorrent's followers.csv has the followed user first, not the "
        "follower. By default, told from the data.",
    )

    @property
    def observed_at(self) -> datetime | None:
        """Return the last moment of `observed_on`."""
        return datetime.combine(self.observed_on, time.max, UTC) if self.observed_on else None
