"""The report of `check`: the watchlist, with the dependencies behind each repository."""

import json
from collections import defaultdict
from datetime import date
from pathlib import Path
from typing import Any

from storage.days import midnight
from tasks.report.page import PageContent, Remarks, write_page
from tasks.report.watchlist import COLUMNS, development_content, watchlist_content
from tasks.runtime.result import Result
from tasks.runtime.stage import stage
from tasks.simulation.files import load_history, profiled_bots
from tasks.watch.results import Watched


@stage(name="report", in_worker=False)
def report_check(
    out: Path, document: Path, history: Result | None, watched: Watched | None, remarks: Remarks
) -> None:
    """Write the page from check.json. Without a `history` it has no charts."""
    checked = json.loads(document.read_bytes())
    origin = date.fromisoformat(checked["origin"])
    packages, unlinked = defaultdict(list), defaultdict(list)
    for dependency in checked["dependencies"]:
        if dependency["repo"]:
            packages[dependency["repo"]].append(_package(dependency))
        else:
            unlinked[dependency["why_no_repo"]].append(dependency["name"])

    listed = watched.rows.select(COLUMNS).to_dicts() if watched else []
    row_of = {row["repo"]: row for row in listed}
    rows = [
        row_of.get(row["repo"], dict.fromkeys(COLUMNS)) | row | {"packages": packages[row["repo"]]}
        for row in checked["repositories"]
    ]
    previous = checked["previous_origin"]
    shown = {
        "origin": origin,
        "previous_origin": previous and date.fromisoformat(previous),
        "gate": checked["gate"],
        "dependencies": len(checked["dependencies"]),
        "unlinked": unlinked,
    }
    parts = [watchlist_content(rows), PageContent(shown=shown)]
    if history and watched:
        past = load_history(history, midnight(origin))
        parts.append(development_content(watched, past, profiled_bots(history)))
    write_page(out, "check", remarks, *parts)


def _package(dependency: dict[str, Any]) -> dict[str, Any]:
    return {key: dependency[key] for key in ("name", "version", "direct", "files")}
