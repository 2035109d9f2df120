"""The stage that says how development stands, who does it, and how far to trust its forecast."""

from datetime import datetime
from pathlib import Path

import polars as pl

from models.pretrained.weights import SEEN, WeightsFiles
from models.watch.gaps import gaps
from models.watch.names import QUIET_DAYS, YEAR_DAYS
from storage.schema import TIME
from tasks.runtime.result import Result
from tasks.runtime.stage import stage
from tasks.simulation.files import load_history, profiled_bots
from tasks.watch import trust
from tasks.watch.results import read_table, save_sentences, skill_table


@stage(name="forecast development")
def forecast_development(
    out: Path, history: Result, origin: datetime, weights: WeightsFiles, seed: int
) -> None:
    """Write each repository's state, chances and people, and the backtest of those chances."""
    from models.watch import people, reliability
    from models.watch.activity import DevelopmentLog
    from models.watch.development import DevelopmentForecaster
    from models.watch.network import RiskNetwork
    from models.watch.states import standings

    log = DevelopmentLog.of(load_history(history, origin), profiled_bots(history))
    pretrained = weights.load()
    earliest = reliability.backtest_origins(log.history.origin, YEAR_DAYS)[0]
    forecaster = DevelopmentForecaster.of(log, RiskNetwork(**pretrained.arrays), earliest)
    maintainers = people.maintainers(log)
    states = standings(log, forecaster)
    quarters, years = (reliability.backtest(log, forecaster, n) for n in (QUIET_DAYS, YEAR_DAYS))
    quarter_skill = _skill("development", quarters, seed)
    year_skill = _skill("development year", years, seed)
    record = reliability.track_record(years)
    unseen = gaps(read_table(history, "repos"), read_table(history, "coverage"), origin)

    tables = {
        "standings": states.join(people.teams(maintainers), "key", "left", maintain_order="left"),
        "maintainers": maintainers.drop("key"),
        "key_people": people.key_people(maintainers),
        "skill": pl.concat([year_skill, quarter_skill]),
        "reliability": reliability.reliability(quarters),
        "reliability_year": reliability.reliability(years),
        "track_record": record,
        "gaps": unseen,
    }
    for name, table in tables.items():
        table.rechunk().write_parquet(out / f"{name}.parquet")
    caveats = [
        trust.development_note(year_skill, "a year"),
        trust.development_note(quarter_skill, f"{QUIET_DAYS} days"),
        *trust.state_notes(states),
        *trust.gap_notes(unseen),
    ]
    summary = trust.track_record_note(record, pretrained.card["validation"])
    overlap = pretrained.overlap(pl.concat([quarters, years]).select(SEEN))
    save_sentences(out, caveats=caveats, track_record=[summary, *overlap.notes()])


def _skill(target: str, forecasts: pl.DataFrame, seed: int) -> pl.DataFrame:
    from models.watch.reliability import brier_skill

    metrics = brier_skill(forecasts, seed) if forecasts.height else pl.DataFrame()
    return skill_table(target, metrics, forecasts["first_day"].cast(TIME))
