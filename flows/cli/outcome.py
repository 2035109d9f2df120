"""What a command has to tell its user, in a form that a terminal and the UI can both show."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Table:
    """Rows to show under a title. A row may leave out columns."""

    title: str
    rows: list[dict[str, Any]]

    @property
    def columns(self) -> list[str]:
        """Every column that some row has, in the order in which they first appear."""
        return list(dict.fromkeys(column for row in self.rows for column in row))


@dataclass(frozen=True)
class Outcome:
    """The answer comes first, in `notes`. `details` are shown by `--verbose` and in the UI."""

    notes: list[str] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    details: "Outcome | None" = None
    exit_status: int = 0

    def __add__(self, other: "Outcome") -> "Outcome":
        details = [each for each in (self.details, other.details) if each]
        return Outcome(
            self.notes + other.notes,
            self.tables + other.tables,
            self.files + other.files,
            sum(details, Outcome()) if details else None,
            max(self.exit_status, other.exit_status),
        )

    def in_full(self) -> "Outcome":
        """Return this outcome with its details after the rest."""
        return replace(self, details=None) + self.details.in_full() if self.details else self


def cell_text(value: object) -> str:
    """Return a value as it is shown in a table."""
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float():
            return f"{value:,.1f}" if abs(value) >= 100 else f"{value:.3f}"
        case datetime():
            return f"{value:%Y-%m-%d %H:%M}".removesuffix(" 00:00")
    return printable(str(value))


def printable(text: str) -> str:
    """Return the text with its control characters escaped, so that it cannot steer a terminal."""
    return "".join(
        letter if letter.isprintable() or letter == "\n" else ascii(letter)[1:-1] for letter in text
    )
