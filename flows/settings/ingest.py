"""The settings of `ingest`."""

from datetime import UTC, date, datetime
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from flows.settings.base import RunSettings
from storage.tables.options import DateOrder, TableOptions


class IngestSettings(RunSettings):
    """Which files to store, and what the user knows about the tables among them."""

    paths: list[Path] = Field(
        min_length=1, description="GH Archive files, event tables, git clones, or folders of them."
    )
    replace: bool = Field(
        default=False,
        description="Drop what was stored from each file before, as after correcting it. "
        "By default its new rows are added.",
    )
    first_day: date | None = Field(
        default=None, description="The first day that the tables cover. By default, their first."
    )
    last_day: date | None = Field(
        default=None,
        description="The last whole day that the tables cover. By default, their last.",
    )
    coverage: Path | None = Field(
        default=None,
        description="A table of repo, type, first_day and last_day that states what was observed. "
        "No gaps are looked for in the repositories that it names.",
    )
    one_table: bool = Field(
        default=False,
        description="The tables are parts of one, such as its months: a repository that is "
        "missing from a part was quiet in it.",
    )
    from_archive: bool | None = Field(
        default=None,
        description="Whether the tables' rows come from GH Archive, and so share its collapses. "
        "By default, told from their columns.",
    )
    date_order: DateOrder | None = Field(
        default=None, description="Whether 01/02/2024 has the day or the month first."
    )
    compact: bool = Field(
        default=True, description="Merge the store's new files afterwards, for quicker reading."
    )

    @model_validator(mode="after")
    def _is_a_past_period(self) -> Self:
        if self.first_day and self.last_day and self.first_day > self.last_day:
            raise ValueError("--first-day is after --last-day.")
        if self.last_day and self.last_day > datetime.now(UTC).date():
            raise ValueError("--last-day is in the future, which no table covers.")
        return self

    @property
    def table_options(self) -> TableOptions:
        """Return what the user stated about the tables."""
        return TableOptions(
            self.first_day, self.last_day, self.date_order, self.from_archive, self.coverage
        )
