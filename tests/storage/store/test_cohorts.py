import polars as pl
import pytest

from storage.cohort import Cohort, save_cohort
from storage.errors import InputError
from storage.schema import DAILY, REPO_FACTS, Batch
from storage.store import cohorts
from storage.store.cohorts import choose_among
from storage.store.store import Store
from storage.workspace import Workspace
from tests.storage.store.batches import archive, counts, day, event, frame, table


@pytest.fixture
def store(store):
    """Repository n has n + 1 events on day 1, and the first has 20 more on day 8."""
    rows = [event(f"o{n % 2}/r{n}", 1, repo_id=n) for n in range(8) for _ in range(n + 1)]
    described = [
        {"repo_id": 2, "repo": "o0/r2", "description": "Fix for cve-2020-1", "observed_at": day(1)},
        {"repo": "O1/R3", "description": "CVE-2021-2", "observed_at": day(99), "timeless": True},
        {"repo_id": 4, "repo": "o0/r4", "description": "CVE-2022-3", "observed_at": day(7)},
    ]
    late = [event("o0/r0", 8, repo_id=0)] * 20
    store.add(archive("hours", rows + late, repo_facts=frame(REPO_FACTS, described)))
    return store


def chosen(store, chosen_before=10, seed=0, **cohort):
    selection = store.select(Cohort(**cohort), day(10), chosen_before=day(chosen_before), seed=seed)
    return sorted(int(key) for key in selection.repos["key"])


def test_top_and_description_are_decided_on_earlier_data(store):
    assert chosen(store, top=2) == [0, 7]
    assert chosen(store, 5, top=2) == [6, 7]
    assert chosen(store, description=r"CVE-\d+") == [2, 3, 4]
    assert chosen(store, 5, description=r"CVE-\d+") == [2, 3]
    assert chosen(store, description="CVE", owner=["o0"], top=1) == [4]


def test_repeated_sources_do_not_raise_a_rank(store):
    for name in "abc":
        store.add(table(name, [event("o1/r5", 1)] * 6))
    assert chosen(store, 5, top=2) == [6, 7]


def test_the_top_for_daily_counts_goes_by_stars_and_forks(store):
    store.add(archive("forks", [event("o1/r1", 2, "ForkEvent", repo_id=1)] * 2))
    stars = {
        "repo_id": 9,
        "repo": "o/stars",
        "type": "WatchEvent",
        "day": day(6).date(),
        "count": 5,
    }
    store.add(Batch("fetch", "api", daily=frame(DAILY, [stars])))
    assert set(store.daily_counts(Cohort(top=1))["repo"]) == {"o/stars"}
    assert set(store.daily_counts(Cohort(top=1), chosen_before=day(5))["repo"]) == {"o1/r1"}


def test_stars_both_reported_and_seen_as_events_count_once_in_a_rank(store):
    stars = [event(f"o/s{n}", 2, "WatchEvent", repo_id=10 + n) for n in (3, 4) for _ in range(n)]
    reported = {"repo_id": 13, "repo": "o/s3", "type": "WatchEvent", "day": day(2).date()}
    store.add(archive("stars", stars))
    store.add(Batch("fetch", "api", daily=frame(DAILY, [reported | {"count": 3}])))
    assert set(store.daily_counts(Cohort(top=1))["repo"]) == {"o/s4"}


@pytest.mark.parametrize("kind", ["archive", "api", "table"])
def test_no_source_gets_an_email_address_into_a_description(store, kind):
    fact = {"repo_id": 1, "description": "For vue@3.4: ada@mail.example.org", "observed_at": day(1)}
    store.add(Batch("facts", kind, repo_facts=frame(REPO_FACTS, [fact])))
    repos = store.select(Cohort(repo=["o1/r1"]), day(10)).repos
    assert repos["description"].to_list() == ["For vue@3.4:"]


def test_a_sample_depends_on_the_seed_alone(store):
    draws = [chosen(store, sample=3, seed=seed) for seed in (0, 0, 1)]
    assert draws[0] == draws[1] != draws[2]
    assert len(draws[0]) == 3
    assert chosen(store, sample=100) == list(range(8))


def test_names_and_lists_add_up_and_unknown_listed_names_are_reported(store, tmp_path):
    (tmp_path / "list.txt").write_text("https://github.com/o1/r1\nno/such\n")
    save_cohort(store.workspace, "mine", ["O0/r2"])
    cohort = {"repo": ["o1/r3"], "repos_file": tmp_path / "list.txt", "saved": "mine"}
    assert chosen(store, **cohort) == [1, 2, 3]
    assert "no/such" in store.missing(Cohort(**cohort))[0]


@pytest.mark.parametrize(
    ("cohort", "before", "message"),
    [
        (Cohort(repo=["o1/r1", "no/such"]), 10, "does not hold no/such"),
        (Cohort(owner=["nobody"]), 10, "any repository of nobody"),
        (Cohort(repo=["r1"]), 10, "owner/name"),
        (Cohort(description="("), 10, "not a regular expression"),
        (Cohort(description="absent"), 10, "No description"),
        (Cohort(saved="other"), 10, "No cohort is saved"),
        (Cohort(saved="../other"), 10, "cannot name a cohort"),
        (Cohort(repo=["o1/r1"]), 0, "no event of the cohort before 2023-01-02"),
        (Cohort(top=1), 0, "no event of the cohort"),
    ],
)
def test_a_cohort_that_cannot_be_met_gets_a_message(store, cohort, before, message):
    with pytest.raises(InputError, match=message):
        store.select(cohort, day(before))


def test_a_large_store_needs_a_cohort_and_a_cohort_has_a_limit(store, monkeypatch):
    monkeypatch.setattr(cohorts, "MAX_UNCHOSEN_REPOS", 7)
    monkeypatch.setattr(cohorts, "MAX_EVENTS", 30)
    with pytest.raises(InputError, match="Choose some with --repo"):
        store.end(Cohort())
    with pytest.raises(InputError, match="Choose fewer"):
        store.select(Cohort(owner=["o0"]), day(10))
    assert counts(store.select(Cohort(top=1), day(10))) == {"o0/r0": 21}


@pytest.mark.parametrize(
    "cohort",
    [
        Cohort(),
        Cohort(repo=["https://github.com/O/R1"], owner=["P"]),
        Cohort(sample=3),
        Cohort(owner=["o"], sample=2),
    ],
)
def test_plain_names_are_chosen_as_the_store_chooses_them(tmp_path, cohort):
    store, names = Store(Workspace(tmp_path / "plain")), [f"{o}/r{n}" for o in "op" for n in "1234"]
    store.add(table("table", [event(name, 1) for name in names]))
    chosen, lacking = choose_among(pl.Series(names * 2), cohort, [], 5, "counts.csv")
    assert sorted(chosen) == store.select(cohort, day(10), seed=5).repos["repo"].to_list()
    assert lacking == []


def test_among_plain_names_an_unknown_repo_is_an_error_and_a_listed_one_is_not():
    names = pl.Series(["O/a", "o/b"])
    chosen, lacking = choose_among(names, Cohort(), ["o/A", "no/Such"], 0, "counts.csv")
    assert (chosen.to_list(), lacking) == (["O/a"], ["no/such"])
    with pytest.raises(InputError, match=r"counts\.csv does not hold no/such"):
        choose_among(names, Cohort(repo=["no/such"]), [], 0, "counts.csv")


def test_the_known_total_is_the_last_one_observed_in_time(tmp_path):
    store = Store(Workspace(tmp_path / "totals"))
    facts = [
        {"repo": "o/a", "observed_at": day(when), "timeless": True, "stars": stars, "forks": forks}
        for when, stars, forks in [(1, 10, 2), (3, 12, None), (8, 99, 9)]
    ]
    store.add(table("table", [event("o/a", 1)], repo_facts=frame(REPO_FACTS, facts)))
    assert store.known_totals(["O/A"], day(5)).rows() == [
        ("o/a", "forks", day(1), 2),
        ("o/a", "stars", day(3), 12),
    ]
