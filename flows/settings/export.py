"""The settings of `gitevolve export`."""

from pathlib import Path

from pydantic import Field, field_validator

from flows.settings.base import WorkspaceSettings
from storage.cohort import Cohort


class ExportSettings(WorkspaceSettings):
    """The settings of `export`."""

    file: Path = Field(description="The file to write, ending in .parquet or .csv.")
    cohort: Cohort = Field(default=Cohort(), description="Which repositories. By default, all.")
    seed: int = Field(default=0, ge=0, lt=2**32, description="Decides what --sample draws.")

    @field_validator("file")
    @classmethod
    def _has_known_format(cls, file: Path) -> Path:
        if file.suffix.lower() not in (".parquet", ".csv"):
            raise ValueError("end the name in .parquet or .csv, to say which format to write")
        return file
