"""What the reports of `check` and `simulate` both show: the watchlist, and the people in it."""

from datetime import timedelta
from typing import Any

import polars as pl

from models.history.history import History
from models.report.development import development_charts
from models.report.skill import standings
from models.watch.activity import DevelopmentLog
from models.watch.names import MODEL, RISK_FROM, SECTIONS, STATES
from tasks.report.page import MOST_CHARTED, PageContent
from tasks.watch.results import Watched, read_table

SCRIPTS = ["watchlist.js", "development.js"]
GAPS_SHOWN = 8
COLUMNS = [
    *("repo", "section", "state", "risk", "reason", "merges_only", "last_development"),
    *("p_no_development_year", "p_no_development", "development_days", "usual_development_days"),
]
_BRIER_OF = {"development year": "brier_year", "development": "brier_quarter"}


def watchlist_content(rows: list[dict[str, Any]]) -> PageContent:
    """Return the part of a page that needs no history. `rows` are in reading order."""
    sections = {name: [row for row in rows if row["section"] == name] for name in SECTIONS}
    return PageContent(
        SCRIPTS,
        data={"repos": rows, "sections": SECTIONS},
        shown={
            "rows": rows,
            "size": len(rows),
            "sections": sections,
            "states": STATES,
            "risk_from": RISK_FROM,
        },
    )


def development_content(watched: Watched, history: History, bots: list[str]) -> PageContent:
    """Return the charts of development, the people behind it, and the backtest of the chances."""
    charted = history.repos["repo"].is_in(watched.rows["repo"].head(MOST_CHARTED).implode())
    charts = development_charts(DevelopmentLog.of(history, bots), charted.arg_true().to_numpy())
    gaps = read_table(watched.development, "gaps")
    reliability = read_table(watched.development, "reliability_year")
    scores = [
        row | {"metric": metric}
        for target, metric in _BRIER_OF.items()
        for row in standings(watched.skill.filter(target=target), MODEL).to_dicts()
    ]
    return PageContent(
        data={
            "development": charts,
            "maintainers": watched.maintainers.filter(
                pl.col("repo").is_in(charts["repo"].implode())
            ),
            "reliability": reliability,
        },
        shown={
            "track_record": watched.track_record,
            "caveats": watched.caveats,
            "key_people": watched.key_people.to_dicts(),
            "development_scores": scores,
            "has_reliability": reliability.height > 0,
            "gaps": gaps.head(GAPS_SHOWN)
            .with_columns(last=pl.col("end") - timedelta(seconds=1))
            .to_dicts(),
            "gap_count": gaps.height,
        },
    )
