"""How reports and the tables of `simulate` write numbers, dates and the names of things."""

from datetime import date

from markupsafe import Markup

METRICS = {
    "count_mae": "The median count",
    "count_crps": "Number of events",
    "type_crps": "Events of each type",
    "daily_crps": "Events on each day",
    "quiet_brier": "Whether anything happens",
    "cover80": "80% intervals that held",
    "gap_ks": "Gaps between events",
    "brier": "Chance of no development",
}
MODELS = {
    "silence": "nothing happens",
    "replay": "the last window again",
    "resample": "twelve earlier windows",
    "own-rate": "its own recent rate",
    "persistence": "as the last 90 days",
    "base-rate": "the cohort's share of quiet quarters",
    "own-share": "its own share of quiet quarters",
    "recency": "by the time since its last development",
    "last": "the last bin again",
    "median5": "the median of the last five bins",
}


def number(value: float | None) -> str:
    """Three digits where there are fractions."""
    if value is None or value != value:
        return "n/a"
    if isinstance(value, int) or abs(value) >= 100:
        return f"{value:,.0f}"
    return f"{value:.{1 if abs(value) >= 10 else 2 if abs(value) >= 1 else 3}f}"


def mean(events: float) -> str:
    return "<0.1" if 0 < events < 0.05 else f"{events:,.{1 if events < 10 else 0}f}"


def percent(share: float | None) -> str:
    return "n/a" if share is None else f"{share:.0%}"


def chance(share: float | None) -> str:
    """A forecast is never certain, so it is not rounded to that."""
    if share is not None and not 0.005 <= share < 0.995:
        return "<1%" if share < 0.5 else ">99%"
    return percent(share)


def prose(note: str) -> Markup:
    """A note for the terminal, whose commands stand in backticks."""
    pieces = enumerate(note.split("`"))
    return Markup().join(
        Markup("<code>%s</code>") % text if at % 2 else text for at, text in pieces
    )


def day(value: date) -> str:
    return f"{value.day}\N{NO-BREAK SPACE}{value:%b %Y}"


def period(first: date, last: date) -> str:
    start = day(first).removesuffix(f" {last.year}")
    return day(last) if day(first) == day(last) else f"{start} to {day(last)}"


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


FILTERS = {
    "number": number,
    "percent": percent,
    "fine_percent": lambda share: f"{share:.1%}" if share < 0.1 else percent(share),
    "chance": chance,
    "prose": prose,
    "day": day,
    "until": period,
    "counted": counted,
    "repos": lambda count: counted(count, "repository", "repositories"),
    "metric": lambda name: METRICS.get(name, name),
    "meaning": lambda name: MODELS.get(name, ""),
}
