"""Small development logs for the watchlist's tests."""

import polars as pl

from models.pretrained.weights import WeightsFiles
from models.watch.activity import DevelopmentLog
from models.watch.development import DevelopmentForecaster
from models.watch.network import RiskNetwork
from models.watch.states import standings
from tests.models.histories import T0, events_of, history_of

NETWORK = RiskNetwork(**WeightsFiles.find("risk").load().arrays)


def every(step, first, end, repo, kind="Push", actor="ann", action=None, hour=12):
    rows = [(repo, kind, at + hour / 24, actor) for at in range(first, end, step)]
    return events_of(rows).with_columns(action=pl.lit(action, pl.String))


def log_of(parts, origin, covered=None, bots=()):
    return DevelopmentLog.of(history_of(pl.concat(parts), origin, covered), bots)


def forecaster_of(log):
    return DevelopmentForecaster.of(log, NETWORK, T0)


def standing(parts, origin=600, covered=None, bots=()):
    log = log_of(parts, origin, covered, bots)
    return {row["key"]: row for row in standings(log, forecaster_of(log)).to_dicts()}
