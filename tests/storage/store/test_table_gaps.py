"""Flaws of users' tables become gaps, and real stops do not. Days are numbered as in `batches`."""

from datetime import timedelta

import polars as pl
import pytest

from storage.cohort import Cohort
from storage.errors import InputError
from storage.store.gaps import counting
from storage.store.store import Store
from storage.tables.coverage import read_coverage
from storage.tables.events import read_events
from storage.tables.options import TableOptions
from storage.workspace import Workspace
from tests.storage.store.batches import START, assert_same, batch, covered, covers, day, event
from tests.storage.store.steady import AGE, DAYS, MIX, of, steady

RATES = {"a/r0": 3, "a/r1": 2, "b/r2": 4, "b/r3": 1}
WHOLE = [(0, DAYS)]
WORK = of("PushEvent", "PullRequestEvent")


@pytest.fixture
def ingest(store, tmp_path):
    def ingest(events, into=store, name="events.parquet", **options):
        events.write_parquet(tmp_path / name)
        into.add(read_events(tmp_path / name, options=TableOptions(**options)))
        return into.select(Cohort(), day(DAYS))

    return ingest


def gaps(store):
    """Each gap's reason, repository and types."""
    return {(gap.reason, gap.repo, gap.types) for gap in store.summary().gaps}


def ends(selection):
    rows = selection.repos.drop_nulls("data_ends_at")["repo", "data_ends_at"].rows()
    return {repo: (end - START).days for repo, end in rows}


def about(start, end, within=2):
    return [pytest.approx((start, end), abs=within)]


@pytest.mark.parametrize("burstiness", [0, 0.5, 1.5])
def test_steady_and_bursty_activity_seldom_has_a_gap(store, ingest, burstiness):
    rates = {f"a/r{n}": 0.05 * 1.028**n for n in range(200)}
    ingest(steady(rates, burstiness=burstiness))
    assert len(gaps(store)) <= (1 if burstiness else 0)  # among 1,000 streams


@pytest.mark.parametrize(("scale", "burstiness"), [(0.5, 0), (1, 0.5), (10, 0.5)])
@pytest.mark.parametrize(
    ("lost", "reason", "left"),
    [
        (AGE >= 200, "type ends everywhere", about(0, 200, 5)),
        (AGE < 100, "type begins everywhere", about(100, DAYS, 5)),
        (AGE.is_between(90, 210), "type pauses everywhere", about(0, 90, 5) + about(210, DAYS, 5)),
    ],
)
def test_types_missing_across_the_repositories(
    store, ingest, scale, burstiness, lost, reason, left
):
    events = steady({repo: scale * rate for repo, rate in RATES.items()}, burstiness=burstiness)
    found = ingest(events.filter(~(WORK & lost)))
    assert {each for each, _, _ in gaps(store)} == {reason}
    assert covered(found, "b/r3") == covered(found, "a/r0") == left
    assert covered(found, "b/r3", "WatchEvent") == WHOLE


@pytest.mark.parametrize(("rate", "last"), [(0.4, 180), (3, 280), (40, 290)])
def test_a_repository_collected_earlier_is_unobserved_and_marked(store, ingest, rate, last):
    found = ingest(steady(RATES | {"c/cut": rate}).filter(~(of("c/cut") & (last <= AGE))))
    assert gaps(store) == {("ends abruptly", "c/cut", "all")}
    assert covered(found, "c/cut") == about(0, last, 2 / rate)
    assert ends(found) == {"c/cut": covered(found, "c/cut")[0][1]}


def test_an_abrupt_end_is_told_where_the_whole_cohort_ends_with_it(store, ingest):
    ingest(steady(RATES).filter(~(of("a/r0") & (AGE >= 200))))
    end = store.end(Cohort(repo=["a/r0"]))
    assert store.abrupt_ends(pl.Series(["a/r0"]), end) == {"a/r0": day(200)}
    assert store.abrupt_ends(pl.Series(["a/r1"]), end) == {}


def test_an_abrupt_end_is_not_marked_where_a_fetch_goes_on(store, ingest):
    store.add(batch("fetch", "api", [event("a/r0", 5)], [covers(0, DAYS, repo="a/r0")]))
    found = ingest(steady(RATES).filter(~(of("a/r0") & (AGE >= 200))))
    assert (ends(found), covered(found, "a/r0")) == ({}, WHOLE)


@pytest.mark.parametrize(
    ("rates", "mix", "lost"),
    [
        (RATES, MIX, WORK),
        ({"a/r0": 30, "a/r1": 0.3}, MIX, WORK),  # nearly all the table's pushes
        ({"a/r0": 3}, MIX, WORK),
        (RATES, {"PushEvent": 1}, WORK),
        ({"a/r0": 30, "a/r1": 0.03}, {"PushEvent": 1}, WORK),
        (RATES, MIX, ~of("WatchEvent")),  # archived: only stars go on
    ],
)
def test_a_real_stop_is_seen(ingest, rates, mix, lost):
    events = steady(rates, mix=mix).filter(~(of("a/r0") & lost & (AGE >= 180)))
    found = ingest(events)
    [(start, end)] = covered(found, "a/r0")
    assert (start, end, ends(found)) == (0, (events["created_at"].max() - START).days + 1, {})


@pytest.mark.parametrize("name", ["WatchEvent", "IssueCommentEvent"])
@pytest.mark.parametrize("resumes", [DAYS, 292])
def test_a_stream_from_outsiders_that_stops_dead(store, ingest, name, resumes):
    found = ingest(steady(RATES).filter(~(of("a/r0") & of(name) & AGE.is_between(180, resumes))))
    assert gaps(store) == {("stops dead", "a/r0", name)}
    later = about(resumes, DAYS, 5) if resumes < DAYS else []
    assert (covered(found, "a/r0", name), covered(found, "a/r0")) == (
        about(0, 180, 5) + later,
        WHOLE,
    )


@pytest.mark.parametrize("stops", [[100, 200], [150, 180, 210]])
def test_work_that_ends_in_every_repository_on_its_own_day_is_a_real_stop(store, ingest, stops):
    days = {f"a/r{n}": stop for n, stop in enumerate(stops)}
    is_late = pl.col("repo").replace_strict(days) <= AGE
    ingest(steady(dict.fromkeys(days, 3)).filter(~(WORK & is_late)))
    assert gaps(store) == set()


@pytest.mark.parametrize(
    ("mix", "stopping", "is_gap"), [(MIX, 9, True), (MIX, 5, False), ({"PushEvent": 1}, 9, False)]
)
def test_work_that_ends_on_one_day_is_a_gap_only_in_nearly_all(ingest, mix, stopping, is_gap):
    rates = {f"a/r{n}": 4 for n in range(10)}
    lost = WORK & of(*list(rates)[:stopping]) & (AGE >= 200)
    found = ingest(steady(rates, mix=mix).filter(~lost))
    for name in mix.keys() & {"PushEvent", "PullRequestEvent"}:
        assert covered(found, "a/r0", name) == (about(0, 200) if is_gap else WHOLE)
        assert covered(found, "a/r9", name) == WHOLE


@pytest.mark.parametrize(("kept", "left"), [(AGE < 7, (0, 7)), (AGE >= 294, (294, DAYS))])
def test_a_type_that_was_collected_for_only_a_week(ingest, kept, left):
    found = ingest(steady(dict.fromkeys(RATES, 6)).filter(~WORK | kept))
    assert covered(found, "a/r0") == about(*left, 1)


def test_a_thin_type_is_unobserved_if_it_ends_with_another(ingest):
    events = steady({"a/r0": 2, "a/r1": 2}, seed=3).filter(~(WORK & (AGE >= 270)))
    assert covered(ingest(events), "a/r0", "PullRequestEvent") == about(0, 270)


@pytest.mark.parametrize(("lost", "is_gap"), [(pl.lit(True), True), (~of("WatchEvent"), False)])
def test_a_repository_that_pauses_is_unobserved_only_if_its_users_pause_too(ingest, lost, is_gap):
    found = ingest(steady(RATES).filter(~(of("a/r0") & lost & AGE.is_between(180, 260))))
    assert covered(found, "a/r0") == (about(0, 180) + about(260, DAYS) if is_gap else WHOLE)


def test_comments_that_end_with_the_work_are_a_real_stop(store, ingest):
    ingest(steady(RATES).filter(~(of("a/r0") & ~of("WatchEvent") & (AGE >= 180))))
    assert gaps(store) == set()


@pytest.mark.parametrize("name", ["WatchEvent", "PullRequestEvent"])
def test_a_thin_stream_is_unobserved_if_it_stops_with_several_others(ingest, name):
    cut = {f"c/r{n}": 8 for n in range(6)} | {"c/thin": 0.6}
    found = ingest(steady(RATES | cut).filter(~(of(*cut) & of(name) & (AGE >= 200))))
    assert covered(found, "c/thin", name) == about(0, 200, 20)
    assert covered(found, "b/r3", name) == WHOLE


@pytest.mark.parametrize(("cap", "mix"), [(1000, MIX), (300, {"PushEvent": 1}), (750, MIX)])
def test_a_round_cap_on_rows(store, ingest, cap, mix):
    events = steady({"a/oldest": 8, "a/newest": 8, "a/whole": 0.9}, mix=mix)
    oldest, newest = (
        events.filter(of("a/oldest")).head(cap),
        events.filter(of("a/newest")).tail(cap),
    )
    found = ingest(pl.concat([oldest, newest, events.filter(of("a/whole"))]))
    assert gaps(store) == {("cap on rows", repo, "all") for repo in ("a/oldest", "a/newest")}
    assert covered(found, "a/oldest") == about(0, cap / 8, 8)
    assert covered(found, "a/newest") == about(DAYS - cap / 8, DAYS, 8)
    assert set(ends(found)) == {"a/oldest"}


@pytest.mark.parametrize("newest", [False, True])
def test_a_cap_on_each_type(ingest, newest):
    events = steady({"a/capped": 5, "a/whole": 0.9})
    nth = pl.int_range(pl.len())
    found = ingest(events.filter((nth.reverse() if newest else nth).over("repo", "type") < 100))
    for name, share in MIX.items():
        [(start, end)] = covered(found, "a/capped", name)
        assert end - start == pytest.approx(100 / 5 / share, rel=0.3)


def test_a_new_repository_was_observed_before_its_first_event(ingest):
    found = ingest(steady(RATES).filter(~(of("a/r0") & (AGE < 200))))
    assert covered(found, "a/r0") == WHOLE


@pytest.mark.parametrize("rates", [RATES, {"a/r0": 0.5}])
@pytest.mark.parametrize("days", [[480], [480, 481], [400, 500], [350, 420, 700], [-900]])
def test_stray_rows_move_neither_end_of_a_table(store, ingest, rates, days):
    events = steady(rates if len(days) < 3 else RATES)
    strays = pl.DataFrame([event("a/r0", n) for n in days]).select(events.columns)
    found = ingest(pl.concat([events, strays]))
    assert covered(found, "a/r0") == about(0, DAYS, 6)
    assert store.end(Cohort()).date() == events["created_at"].max().date() + timedelta(1)
    [gap] = store.summary().gaps
    assert f"PushEvent of a/r0 on {day(days[0]):%Y-%m-%d}" in gap.detail


def test_a_stray_row_after_a_short_table(store, ingest):
    events = steady(dict.fromkeys(RATES, 30), days=8)
    ingest(pl.concat([events, pl.DataFrame([event("a/r0", 200)]).select(events.columns)]))
    assert store.end(Cohort()) == day(8)


def test_a_quiet_repository_that_outlasts_the_busy_ones_has_no_stray_rows(store, ingest):
    events = steady({"a/r0": 30, "a/r1": 20, "a/quiet": 0.15})
    found = ingest(events.filter(of("a/quiet") | (AGE < 230)))
    assert set(ends(found)) == {"a/r0", "a/r1"}


@pytest.mark.parametrize(("new", "since"), [("a/new", 282), ("c/r0", 150)])
def test_a_rename_without_ids_leaves_each_name_its_own_days(ingest, new, since):
    renamed = pl.when(of("a/r0") & (since <= AGE)).then(pl.lit(new)).otherwise("repo")
    found = ingest(steady(RATES).with_columns(repo=renamed))
    assert (covered(found, "a/r0"), covered(found, new)) == (about(0, since), about(since, DAYS))


def flawed():
    return steady(RATES).filter(
        ~(of("a/r0") & (AGE >= 150)),
        ~(of("PushEvent") & (AGE >= 220)),
        ~(of("b/r2") & of("WatchEvent") & AGE.is_between(100, 200)),
    )


@pytest.mark.parametrize("origin", [103, 160, 190, 223, 260])
def test_later_rows_change_no_earlier_gap(store, ingest, tmp_path, origin):
    earlier = Store(Workspace(tmp_path / "earlier"))
    ingest(flawed())
    ingest(flawed().filter(origin > AGE), into=earlier)
    assert_same(*(each.select(Cohort(), day(origin)) for each in (store, earlier)))


def test_gaps_depend_on_neither_the_cohort_nor_repeats_nor_shards(store, ingest, tmp_path):
    first = ingest(flawed())
    assert_same(ingest(flawed()), first)
    assert covered(store.select(Cohort(repo=["b/r3"]), day(DAYS)), "b/r3") == about(0, 220)
    sharded = Store(Workspace(tmp_path / "sharded"))
    ingest(flawed().gather_every(2), sharded, "part-1.parquet")
    assert_same(ingest(flawed().gather_every(2, 1), sharded, "part-2.parquet"), first)


def test_past_the_limit_only_the_busiest_repositories_are_judged_singly(ingest, monkeypatch):
    monkeypatch.setattr(counting, "MOST_REPOS_JUDGED", 3)
    found = ingest(flawed().filter(~(of("b/r3") & (AGE >= 250))))
    assert (set(ends(found)), covered(found, "b/r3")) == ({"a/r0"}, about(0, 220))


@pytest.mark.parametrize("was_ingested", [False, True])
def test_stated_coverage_is_not_second_guessed(store, ingest, tmp_path, was_ingested):
    path = tmp_path / "coverage.csv"
    path.write_text(
        "repo,type,first_day,last_day\n"
        f"A/R0,,{day(0):%F},{day(DAYS - 1):%F}\n"
        f"a/r1,push,{day(10):%F},{day(19):%F}\na/r1,PushEvent,{day(50):%F},{day(259):%F}\n"
    )
    if was_ingested:
        ingest(flawed())
    found = ingest(flawed(), coverage=path)
    assert (covered(found, "a/r0"), ends(found)) == (WHOLE, {})
    assert covered(found, "a/r1") == [(10, 20), (50, 260)]
    assert covered(found, "a/r1", "WatchEvent") == []
    assert covered(found, "b/r3") == about(0, 220)
    assert {repo for _, repo, _ in gaps(store)} == {None, "b/r2"}


@pytest.mark.parametrize("rates", [RATES, {"a/r0": 5}])
def test_a_stated_last_day_is_not_second_guessed(ingest, rates):
    found = ingest(steady(rates).filter(AGE < 200), last_day=day(DAYS - 1).date())
    assert covered(found, "a/r0") == covered(found, "a/r0", "WatchEvent") == WHOLE


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a/b,,2024-02-01,2024-01-01", "line 2.*after the row's last day"),
        ("a/b,,2024-02-01,", "line 2.*not a day"),
        ("a/b,,2024-02-01,2999-01-01", "line 2.*in the future"),
        ("b,,2024-02-01,2024-03-01", "line 2.*not a repository"),
        ("a/b,?,2024-02-01,2024-03-01", "line 2.*not an event type"),
        ("", "has no rows"),
    ],
)
def test_bad_coverage_is_refused(tmp_path, row, message):
    (tmp_path / "coverage.csv").write_text(f"repo,type,first_day,last_day\n{row}\n")
    with pytest.raises(InputError, match=message):
        read_coverage(tmp_path / "coverage.csv")
