"""What `check` and `simulate` say about the watchlist."""

from collections.abc import Callable

import polars as pl

from flows.cli.outcome import Outcome, Table
from models.watch.names import AT_RISK, CLOSED, HIGH, MISSING, SILENT, TYPE_WORDS, UNKNOWN
from models.wording import repositories
from storage.names import some_names
from tasks.report.wording import chance, mean, percent
from tasks.watch.results import Watched

ROWS_SHOWN = 10


def summarise_watch(watched: Watched) -> Outcome:
    """Lead with the repositories at risk and any alarms, and leave the rest to the details."""
    rows = watched.rows
    why = {"why": pl.col("reason")}
    risks = {"risk": pl.col("risk"), "chance": _worded("p_no_development_year", chance), **why}
    apart = rows.filter(pl.col("section").is_in([SILENT, CLOSED]))
    people = watched.key_people.head(ROWS_SHOWN).select(
        "person", repositories=pl.col("repos").list.join(", "), **{"last seen": "last_seen"}
    )
    of_counts = watched.count_notes
    return Outcome(
        [*_headlines(rows), watched.track_record, *of_counts],
        [
            _top("At risk of a year without development", rows.filter(section=AT_RISK), risks),
            _alarms(rows),
        ],
        details=Outcome(
            [note for note in watched.notes if note not in of_counts],
            [
                _top("Already silent, archived or gone", apart, {"state": pl.col("state"), **why}),
                _top("Could not be judged", rows.filter(section=UNKNOWN), why),
                Table("People on whom several repositories hinge", people.to_dicts()),
                _changes(rows),
            ],
        ),
    )


def _headlines(rows: pl.DataFrame) -> list[str]:
    sizes = dict(rows["section"].value_counts().rows())
    high = rows.filter(section=AT_RISK, risk=HIGH).height
    parts = [
        f"{high:,} at high and {sizes.get(AT_RISK, 0) - high:,} at medium risk of a year without "
        "development",
        *(
            f"{sizes[section]:,} {words}"
            for section, words in (
                (SILENT, "already without for a year"),
                (CLOSED, "archived or gone"),
                (UNKNOWN, "that could not be judged"),
            )
            if section in sizes
        ),
    ]
    if set(sizes) == {UNKNOWN}:  # zeros would read as good news
        parts = ["too little development was observed lately to judge any"]
    notes = [f"Of {repositories(rows.height)}: {'; '.join(parts)}."]
    if merges := rows["merges_only"].sum():
        notes.append(f"For {merges:,} of them, only merges could be seen, and not pushes.")
    abrupt = pl.col("attention").str.contains("data ends abruptly")
    for which, words in (
        (pl.col("state") == MISSING, "Asked for, but the store has no event before the origin"),
        (abrupt, "The data ends abruptly (collected early, renamed or archived)"),
    ):
        if names := rows.filter(which)["repo"].to_list():
            notes.append(f"{words}: {some_names(names)}.")
    return notes


def _alarms(rows: pl.DataFrame) -> Table:
    columns = {
        "alarm": pl.col("alarm"),
        "in": pl.col("alarm_type").replace(TYPE_WORDS),
        "events": pl.col("alarm_events"),
        "expected": _worded("alarm_expected", mean),
        "first-time accounts": _worded("first_time_share", percent),
    }
    alarms = rows.drop_nulls("alarm").sort(-pl.col("surprise"), "repo")
    return _top("Surges and drops", alarms, columns)


def _changes(rows: pl.DataFrame) -> Table:
    columns = {
        "change": pl.col("change"),
        "mean before": _worded("previous_mean", mean),
        "mean now": _worded("mean", mean),
    }
    size = (pl.col("mean") - pl.col("previous_mean")).abs()
    changed = rows.drop_nulls("change").sort(-size, "repo")
    return _top("Changed since the previous forecast", changed, columns)


def _worded(column: str, wording: Callable[[float], str]) -> pl.Expr:
    return pl.col(column).map_elements(wording, pl.String)


def _top(title: str, rows: pl.DataFrame, columns: dict[str, pl.Expr]) -> Table:
    part = f", the first {ROWS_SHOWN} of {rows.height:,}" * (rows.height > ROWS_SHOWN)
    return Table(
        title + part, rows.head(ROWS_SHOWN).select(repository="repo", **columns).to_dicts()
    )
