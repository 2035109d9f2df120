"""The stage that writes the paper's tables, with the published values beside ours."""

from pathlib import Path

import polars as pl

from models.evaluation.names import DEFAULT_MODEL, PAPER
from models.paper.published import METRICS, published
from models.paper.variants import UNTRAINED
from tasks.runtime.outcome import Table
from tasks.runtime.stage import Result, stage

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


def side_by_side(scores: pl.DataFrame) -> list[Table]:
    tables: dict[int, dict[str, dict[str, str]]] = {}
    for score in scores.to_dicts():
        row = tables.setdefault(score["table"], {}).setdefault(score["model"], {})
        row[_heading(score["metric"])] = _cell(score["value"], score["published"])
    return [
        Table(f"{TITLES[n]} (Table {n})", [{"model": name} | row for name, row in rows.items()])
        for n, rows in sorted(tables.items())
    ]


def verdicts(scores: pl.DataFrame) -> list[str]:
    """Where `paper` leads the paper's other rows, and where an untrained row is as good."""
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


def _markdown(table: Table) -> str:
    rule = ["---", *["--:"] * (len(table.columns) - 1)]
    rows = [table.columns, rule, *(row.values() for row in table.rows)]
    return "\n".join([f"## {table.title}", "", *(f"| {' | '.join(row)} |" for row in rows)])


@stage(name="tables")
def write_tables(
    out: Path, scored: list[Result], trained: dict[str, Result], notes: list[str]
) -> None:
    scores = pl.read_parquet([result / "scores.parquet" for result in scored], glob=False)
    scores = scores.join(published(), ["table", "model", "metric"], "left", maintain_order="left")
    scores.rechunk().write_parquet(out / "tables.parquet")
    parts = [*notes, CAUTION, *map(_markdown, side_by_side(scores)), *verdicts(scores)]
    text = "\n\n".join(["# The tables of the GitEvolve paper", *parts])
    (out / "tables.md").write_text(text + "\n", encoding="utf-8")
    losses = [
        pl.read_parquet(result / "losses.parquet", glob=False).with_columns(model=pl.lit(name))
        for name, result in trained.items()
    ]
    pl.concat(losses, rechunk=True).write_parquet(out / "validation.parquet")
