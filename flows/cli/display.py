"""Prints the outcome of a command. Everything goes out as plain text, never as markup."""

from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.measure import Measurement
from rich.table import Table as Grid
from rich.text import Text

from flows.cli.outcome import Outcome, Table, cell_text, printable
from storage.workspace import REPORT

UNLIMITED_WIDTH = 10_000


def show(outcome: Outcome, verbose: bool) -> None:
    """Print the notes, the tables and the files. A report stands for the files beside it."""
    outcome = outcome.in_full() if verbose else outcome
    _show_lines(outcome.notes)
    for table in outcome.tables:
        if table.rows:
            _show_table(table)
    if outcome.files and any(table.rows for table in outcome.tables):
        Console().print()
    reports = [path for path in outcome.files if path.name == REPORT]
    _show_lines(
        f"Wrote {path}" for path in (outcome.files if verbose else reports or outcome.files)
    )


def _show_lines(lines: Iterable[str]) -> None:
    for line in lines:
        Console().print(Text(printable(line)), soft_wrap=True)


def _show_table(table: Table) -> None:
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in table.columns:
        numeric = any(type(row.get(column)) in (int, float) for row in table.rows)
        grid.add_column(
            Text(printable(column)), justify="right" if numeric else "left", overflow="fold"
        )
    for row in table.rows:
        grid.add_row(*(Text(cell_text(row.get(column))) for column in table.columns))

    # Words may wrap to fit a terminal, but a name or a number is never split or cut.
    console = Console()
    needed = Measurement.get(console, console.options.update_width(UNLIMITED_WIDTH), grid)
    if not console.is_terminal or needed.minimum > console.width:
        console = Console(width=max(needed.maximum, console.width))
    console.print()
    console.print(Text(printable(table.title), style="bold"), soft_wrap=True)
    console.print(grid)
