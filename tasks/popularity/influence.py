"""The stage that tests which repositories lead which."""

from pathlib import Path

from models.popularity.influence import FALSE_DISCOVERY_RATE, FEWEST_BINS, MOST_REPOS, influence
from tasks.popularity.files import load_panel, save_outcome
from tasks.runtime.outcome import Table
from tasks.runtime.stage import Result, stage

PAIRS_SHOWN = 5


@stage(name="influence")
def rank_influence(out: Path, counts: Result) -> None:
    panel, top = load_panel(counts)
    tests = influence(panel.only(top[:MOST_REPOS]))
    tests.write_parquet(out / "influence.parquet")
    found = tests.filter("significant")
    note = (
        f"Influence: {found.height:,} of {tests.height:,} tests pass at a false discovery rate of "
        f"{FALSE_DISCOVERY_RATE:.0%}. They show who comes first, not who causes what."
        if tests.height
        else f"Influence was not tested: it takes two active repositories and over {FEWEST_BINS} "
        "bins."
    )
    rows = found.head(PAIRS_SHOWN).select("signal", "source", "target", "f", "q").to_dicts()
    save_outcome(out, [note], [Table("Repositories whose past predicts another's next bin", rows)])
