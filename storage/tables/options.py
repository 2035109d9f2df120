"""What a user can state about a table, where the table itself does not say."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Literal

DateOrder = Literal["dmy", "mdy"]


@dataclass(frozen=True)
class TableOptions:
    """Each is taken from the table if left out."""

    first_day: date | None = None
    last_day: date | None = None
    date_order: DateOrder | None = None
    from_archive: bool | None = None
    coverage: Path | None = None  # a table of the days on which each repository was observed
