"""What `reproduce` tells its user: how the paper's model stood among the other rows."""

from flows.cli.outcome import Outcome, Table
from flows.reproduce import Reproduction
from tasks.paper.tables import CAUTION, TITLES, side_by_side, verdicts

LEADING_COLUMNS = ("model", "type mAP", "type BLEU-1", "DTW", "count MAE")


def summarise(reproduction: Reproduction) -> Outcome:
    """Give the verdicts and the main columns of Table 2. The whole tables are details."""
    tables = side_by_side(reproduction.scores)
    leading = [{name: row[name] for name in LEADING_COLUMNS} for row in tables[2]]
    whole = [Table(f"{TITLES[n]} (Table {n})", rows) for n, rows in tables.items()]
    return Outcome(
        [*verdicts(reproduction.scores), CAUTION],
        [Table("Simulation (a part of Table 2)", leading)],
        reproduction.files,
        details=Outcome(reproduction.notes, whole),
    )
