"""A command with every kind of option, which reports the settings that it was given."""

from datetime import date
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from flows.cli.commands import Command
from flows.cli.outcome import Outcome, Table
from flows.runtime.flow import command_flow
from flows.runtime.output import output_folder
from flows.settings.base import ModelRunSettings
from tasks.runtime.progress import progress

HOSTILE = "[red]a|b[/red] :smile: ![x](http://a) <img> \x1b[2J"
received = []


class Training(BaseModel):
    epochs: int = Field(default=3, gt=0, description="Passes over the [data].")
    width: int = 8
    shuffle: bool = True


class ToySettings(ModelRunSettings):
    paths: list[Path]
    origin: date | None = None
    model: list[Literal["a", "b"]] = Field(default=["a"])
    training: Training = Training(width=16)
    write_to: Path | None = None


@command_flow
def toy(settings: ToySettings) -> Outcome:
    received.append(settings)
    if settings.write_to:
        import polars as pl

        pl.DataFrame({"a": range(10_000)}).write_csv(settings.write_to)
    folder = output_folder(settings, "toy")
    with progress("Counting", 4) as advance:
        advance()
    table = Table("Top 3 repositories", [{"repo": HOSTILE, "events": 1234, "share": 0.5}])
    return Outcome([HOSTILE], [table], [folder])


COMMAND = Command("toy", "A toy.", f"{__name__}:ToySettings", f"{__name__}:toy", ("paths",))
