"""The stage that writes the paper's tables, with the published values beside ours."""

from itertools import starmap
from pathlib import Path

import polars as pl

from models.paper.published import METRICS, published
from models.paper.variants import UNTRAINED
from models.registry import DEFAULT_MODEL, PAPER
from tasks.runtime.result import Result
from tasks.runtime.stage import stage

TITLES = {2: "Simulation", 3: "Single events", 4: "Single task"}
LOWER_IS_BETTER = ("dtw", "count_mae", "popularity_mae")
CAUTION = (
    "Each cell has the value measured here and, in brackets, the published one. The paper's data "
    "was never released, so the two are from different data. Lower is better for DTW (in hours) "
    "and MAE, and higher for the rest."
)


def _number(value: float | None) -> str:
    if value is None:
        return "n/a"
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def _cell(ours: float | None, theirs: float | None) -> str:
    return _number(ours) + ("" if theirs is None else f" ({_number(theirs)})")


def _heading(metric: str) -> str:
    words = {"map": "mAP", "dtw": "DTW", "mae": "MAE", "popularity": "Watch+Fork"}
    return " ".join(words.get(word, word).replace("bleu", "BLEU-") for word in metric.split("_"))


def side_by_side(scores: pl.DataFrame) -> dict[int, list[dict[str, str]]]:
    """Return the rows of each table by its number. A cell has our value and the published one."""
    tables: dict[int, dict[str, dict[str, str]]] = {}
    for score in scores.sort("table", maintain_order=True).to_dicts():
        rows, model = tables.setdefault(score["table"], {}), score["model"]
        row = rows.setdefault(model, {"model": model})
        row[_heading(score["metric"])] = _cell(score["value"], score["published"])
    return {number: list(rows.values()) for number, rows in tables.items()}


def verdicts(scores: pl.DataFrame) -> list[str]:
    """Say where `paper` leads the paper's other rows, and where an untrained row is as good."""
    merit = pl.col("value") * pl.when(pl.col("metric").is_in(LOWER_IS_BETTER)).then(-1).otherwise(1)
    scores = scores.filter(pl.col("metric").is_in(METRICS)).drop_nulls("value")
    is_rival = pl.col("published").is_not_null() & (pl.col("model") != PAPER)
    scores = scores.with_columns(
        merit=merit,
        rival=merit.filter(is_rival).max().over("table", "metric"),
        untrained=merit.filter(pl.col("model").is_in(UNTRAINED)).max().over("table", "metric"),
    ).filter(pl.col("model").is_in([PAPER, DEFAULT_MODEL]))
    notes = []
    for (table, model), rows in scores.group_by("table", "model", maintain_order=True):
        if model == PAPER and rows["rival"].count():
            won = (rows["merit"] >= rows["rival"]).sum()
            notes.append(
                f"Table {table}: paper is the best of the paper's rows that were run, or tied, on "
                f"{won} of {rows.height} metrics."
            )
        lost = rows.filter(pl.col("untrained") >= pl.col("merit"))["metric"]
        if len(lost):
            notes.append(
                f"Table {table}: an untrained row did as well as {model} or better on: "
                f"{', '.join(map(_heading, lost))}."
            )
    return notes


def _markdown(number: int, rows: list[dict[str, str]]) -> str:
    lines = [rows[0], ["---", *["--:"] * (len(rows[0]) - 1)], *(row.values() for row in rows)]
    title = f"## {TITLES[number]} (Table {number})"
    return "\n".join([title, "", *(f"| {' | '.join(line)} |" for line in lines)])


@stage(name="tables")
def write_tables(
    out: Path, scored: list[Result], trained: dict[str, Result], notes: list[str]
) -> None:
    """Write the tables as Parquet and Markdown, and each network's validation losses."""
    scores = pl.read_parquet([result / "scores.parquet" for result in scored], glob=False)
    scores = scores.join(published(), ["table", "model", "metric"], "left", maintain_order="left")
    scores.rechunk().write_parquet(out / "tables.parquet")
    parts = [*notes, CAUTION, *starmap(_markdown, side_by_side(scores).items()), *verdicts(scores)]
    text = "\n\n".join(["# The tables of the GitEvolve paper", *parts])
    (out / "tables.md").write_text(text + "\n", encoding="utf-8")
    losses = [
        pl.read_parquet(result / "losses.parquet", glob=False).with_columns(model=pl.lit(name))
        for name, result in trained.items()
    ]
    pl.concat(losses, rechunk=True).write_parquet(out / "validation.parquet")
