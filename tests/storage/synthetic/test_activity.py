import gzip
import json
from collections import Counter
from datetime import UTC, datetime, timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from models.history.history import History
from models.history.vocabulary import TYPES
from models.watch.activity import DevelopmentLog
from models.watch.states import standings
from storage.archive.reader import read_archive
from storage.cohort import Cohort
from storage.schema import EVENTS
from storage.store.store import Store
from storage.synthetic.activity import generate
from storage.synthetic.files import write_archive
from storage.synthetic.incidents import SURGE_STARS, with_incidents
from storage.workspace import Workspace
from tests.models.watch.logs import forecaster_of
from tests.storage.archive.samples import read

START = datetime(2023, 1, 1, tzinfo=UTC)
DAY = pl.col("created_at").dt.date()


@pytest.fixture(scope="module")
def events():
    return generate(60, 300, seed=0)


def test_the_seed_decides_the_events(events):
    assert events.schema == EVENTS
    assert_frame_equal(events, generate(60, 300, seed=0))
    assert not events.equals(generate(60, 300, seed=1))


def test_size_and_labels(events):
    assert events["repo"].n_unique() == 60
    assert set(events["type"]) == set(TYPES)
    assert events["actor"].str.starts_with("synthetic-").all()
    assert events["repo"].str.contains("^synthetic-.*/synthetic-").all()
    assert generate(500, 100, events=50_000).height == pytest.approx(50_000, rel=0.05)


def test_tails_are_heavy_and_bots_are_present(events):
    by_repo, by_actor = (events[c].value_counts(sort=True)["count"] for c in ("repo", "actor"))
    assert by_repo.head(6).sum() > 0.5 * events.height
    assert (by_actor == 1).mean() > 0.5
    assert by_actor.head(len(by_actor) // 50).sum() > 0.5 * events.height
    assert 0.01 < events["actor"].str.ends_with("[bot]").mean() < 0.2


def test_weekends_bursts_and_dormancy(events):
    assert events.select((DAY.dt.weekday() > 5).mean()).item() < 0.8 * 2 / 7
    stars = events.filter(type="WatchEvent").group_by("repo", DAY).len()
    peaks = stars.group_by("repo").agg(top=pl.max("len"), usual=pl.sum("len") / 300)
    assert peaks.filter(pl.col("top") > 10, pl.col("top") > 15 * pl.col("usual")).height
    silences = (
        events.filter(type="PushEvent")
        .group_by("repo")
        .agg(pl.len(), longest=pl.col("created_at").diff().max())
    )
    assert silences.filter(pl.col("len") > 60, pl.col("longest") > timedelta(days=60)).height


@pytest.mark.parametrize(("days", "hourly", "files"), [(2, True, 48), (33, False, 3)])
def test_files_read_back_as_the_same_events(tmp_path, days, hourly, files):
    events = generate(20, days)
    paths = write_archive(events, tmp_path, hourly)
    assert len(paths) == files
    assert_frame_equal(pl.concat(read(path).events for path in paths), events)
    lines = b"".join(gzip.decompress(path.read_bytes()) for path in paths).splitlines()
    assert [json.loads(line)["repo"]["name"] for line in lines] == events["repo"].to_list()


def test_the_store_finds_profiles_and_no_gap_and_the_watchlist_finds_the_abandoned(
    tmp_path, events
):
    plain, events = events, with_incidents(events)
    store, end = Store(Workspace(tmp_path)), START + timedelta(days=300)
    for path in write_archive(events, tmp_path / "archive"):
        store.add(read_archive(path))
    selection = store.select(Cohort(), end)
    assert store.end(Cohort()) == end
    assert selection.events.height == events.height
    assert set(selection.coverage.select("start", "end").rows()) == {(START, end)}
    assert selection.repos["language"].n_unique() > 4
    assert selection.repos["description"].drop_nulls().str.starts_with("Synthetic").all()
    assert set(selection.repos["owner_type"]) == {"User", "Organization"}

    def gained(kind):
        before, after = (Counter(each.filter(type=kind)["repo"]) for each in (plain, events))
        return {
            repo: after[repo] - before[repo]
            for repo in before | after
            if after[repo] != before[repo]
        }

    [abandoned], [stars] = gained("PushEvent"), gained("WatchEvent").values()
    log = DevelopmentLog.of(History.of(selection.repos, selection.events, selection.coverage, end))
    risks = dict(
        zip(selection.repos["repo"], standings(log, forecaster_of(log))["risk"], strict=True)
    )
    assert (risks[abandoned], stars) == ("high", SURGE_STARS)
