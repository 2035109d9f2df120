"""How reports and the tables of `simulate` write numbers, dates and the names of things."""

from datetime import date

from markupsafe import Markup

from models.wording import counted, repositories
from tasks.report.glossary import MODELS, SCORES, Score


def number(value: float | None) -> str:
    """Write a number, to three digits where it has a fraction."""
    if value is None or value != value:
        return "n/a"
    if isinstance(value, int) or abs(value) >= 100:
        return f"{value:,.0f}"
    return f"{value:.{1 if abs(value) >= 10 else 2 if abs(value) >= 1 else 3}f}"


def mean(events: float) -> str:
    """Write a mean number of events, so that a small one does not read as zero."""
    return "<0.1" if 0 < events < 0.05 else f"{events:,.{1 if events < 10 else 0}f}"


def percent(share: float | None) -> str:
    """Write a share as a whole percentage."""
    return "n/a" if share is None else f"{share:.0%}"


def chance(share: float | None) -> str:
    """Write a chance as a percentage, without rounding it to a certainty."""
    if share is not None and not 0.005 <= share < 0.995:
        return "<1%" if share < 0.5 else ">99%"
    return percent(share)


def prose(note: str) -> Markup:
    """Turn a note for the terminal into HTML, with what stands in backticks as code."""
    pieces = enumerate(note.split("`"))
    return Markup().join(
        Markup("<code>%s</code>") % text if at % 2 else text for at, text in pieces
    )


def day(value: date) -> str:
    """Write a date as in 3 May 2024."""
    return f"{value.day}\N{NO-BREAK SPACE}{value:%b %Y}"


def period(first: date, last: date) -> str:
    """Write a span of days, giving the year once if both ends share it."""
    start = day(first).removesuffix(f" {last.year}")
    return day(last) if day(first) == day(last) else f"{start} to {day(last)}"


FILTERS = {
    "number": number,
    "mean": mean,
    "percent": percent,
    "fine_percent": lambda share: f"{share:.1%}" if share < 0.1 else percent(share),
    "chance": chance,
    "prose": prose,
    "day": day,
    "until": period,
    "counted": counted,
    "repos": repositories,
    "score": lambda name: SCORES.get(name, Score(name, "", "")),
    "meaning": lambda name: MODELS.get(name, "a model of your own"),
}
