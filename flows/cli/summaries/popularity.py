"""What `gitevolve popularity` tells its user: the totals to expect, and how far to trust them."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

import polars as pl

from flows.cli.outcome import Outcome, Table
from flows.popularity import PopularityResult
from models.popularity.horizons import BIN_DAYS
from models.popularity.results import Popularity
from models.popularity.wording import influence_sentence, verdict_sentence, verdict_sentences

REPOS_SHOWN = 10
HORIZONS_SHOWN = 4
PAIRS_SHOWN = 5


def summarise(result: PopularityResult) -> Outcome:
    """Lead with the first model's forecast of stars, and leave the scores to the details."""
    found = result.popularity
    model, signal = found.models[0], "stars" if "stars" in found.forecasts["signal"] else "forks"
    future = _future(found, model, signal)
    notes = [*_headline(future, signal), _age(found), *_trust(found, model, signal), *found.notes]
    verdicts = [each for each in verdict_sentences(found.verdicts) if each not in notes]
    leaders = found.influence.filter("significant").select("signal", "source", "target", "f", "q")
    details = Outcome(
        [
            *verdicts,
            *_fallbacks(found),
            influence_sentence(found.influence),
        ],
        [
            _scores("the next bin", found.metrics.filter(step=1).drop("step"), "mae", found),
            _scores("totals", found.totals_metrics, "crps", found),
            Table("Repositories whose past predicts another's", leaders[:PAIRS_SHOWN].to_dicts()),
        ],
    )
    return Outcome(notes, _tables(found, future, model, signal), result.files, details)


def _future(found: Popularity, model: str, signal: str) -> pl.DataFrame:
    """Return the model's totals or, if it gives none, its bins, the highest repository first."""
    future = found.totals.filter("future", model=model, signal=signal)
    period = pl.format("next {} days", "days")
    if future.is_empty():
        future = found.forecasts.filter("future", model=model, signal=signal)
        period = pl.format("10 days from {}", "bin_start")
    highest_first = future.sort(-pl.first("forecast").over("repo"), maintain_order=True)
    return highest_first.with_columns(period=period)


def _headline(future: pl.DataFrame, signal: str) -> Iterator[str]:
    for row in future.head(1).to_dicts():
        most = ", the most of all" if future["repo"].n_unique() > 1 else ""
        yield (
            f"{row['repo']} can expect about {row['forecast']:,.0f} new {signal} in the "
            f"{row['period']} ({row['q10']:,.0f} to {row['q90']:,.0f}){most}."
        )


def _tables(found: Popularity, future: pl.DataFrame, model: str, signal: str) -> list[Table]:
    rows: dict[str, dict[str, Any]] = {}
    for row in future.iter_rows(named=True):
        cells = rows.setdefault(row["repo"], {"repo": row["repo"]})
        if len(cells) <= HORIZONS_SHOWN:
            cells[row["period"]] = "{forecast:,.0f} ({q10:,.0f} to {q90:,.0f})".format(**row)
    shown = list(rows)[:REPOS_SHOWN]
    which = f", in the {len(shown)} highest of {len(rows):,}" if len(rows) > len(shown) else ""
    title = f"New {signal} from {found.origin}{which} (80% range in brackets)"
    milestones = found.milestones.filter(model=model, signal=signal)
    reached = [_milestone(row) for repo in shown for row in milestones.filter(repo=repo).to_dicts()]
    return [
        Table(title, [rows[repo] for repo in shown]),
        Table(f"The next round number of {signal}", reached),
    ]


def _milestone(row: dict[str, Any]) -> dict[str, Any]:
    day, earliest, latest = (row[key] or "over a year" for key in ("day", "day_q10", "day_q90"))
    return {
        "repo": row["repo"],
        "now": row["current"],
        "reaches": row["milestone"],
        "about": day,
        "80% range": f"{earliest} to {latest}" if row["day_q10"] else None,
    }


def _trust(found: Popularity, model: str, signal: str) -> Iterator[str]:
    """Say how the model did on the shortest totals or, if it gives none, on the next bin."""
    own = {"model": model, "signal": signal}
    totals = found.totals_metrics.filter(**own, metric="coverage")
    held = totals if totals.height else found.metrics.filter(**own, step=1, metric="coverage")
    if held.is_empty():
        return
    row = held.row(0, named=True)
    count, days = (row["windows"], row["days"]) if totals.height else (row["bins"], BIN_DAYS)
    yield (
        f"Tried on the past since {found.scored_from}, {model}'s range held {row['value']:.0%} of "
        f"the time, in {count:,} forecasts of {days} days."
    )
    verdicts = found.verdicts.filter(**own, metric="crps" if totals.height else "mae")
    yield from map(verdict_sentence, verdicts.filter(days=days).to_dicts())


def _scores(target: str, metrics: pl.DataFrame, ranked_by: str, found: Popularity) -> Table:
    title = f"Errors for {target}, in the top {len(found.scored_repos):,}, from {found.scored_from}"
    if metrics.is_empty():
        return Table(title, [])
    wide = metrics.pivot("metric", values="value")
    order = pl.col("signal") != "stars", pl.col("^days$"), ranked_by, "model"
    return Table(title, wide.sort(*order).to_dicts())


def _fallbacks(found: Popularity) -> Iterator[str]:
    series = found.forecasts.filter("fallback").unique(["model", "repo", "signal"])
    for model, count in series["model"].value_counts().sort("model").iter_rows():
        yield (
            f"{model} could not fit {count:,} series (too short, constant or unstable), and gives "
            "median5's forecast for them: see the column `fallback`."
        )


def _age(found: Popularity) -> str:
    last = found.origin - timedelta(1)
    age = (datetime.now(UTC).date() - last).days
    when = "yesterday" if age == 1 else f"{age:,} days ago"
    return f"The data ends on {last} ({when}), and the future is forecast from there."
