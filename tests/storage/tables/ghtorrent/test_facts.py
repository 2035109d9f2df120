from datetime import UTC, datetime

import polars as pl
import pytest

from storage.errors import InputError
from storage.tables.ghtorrent import facts
from tests.storage.tables.ghtorrent.dump import write_dump

COUNTS = ("followers", "following", "repos", "stars", "forks", "impact")


def read(paths, scratch, **options):
    batches = list(facts.read_ghtorrent(paths, scratch, **options))
    users = pl.concat(batch.user_facts for batch in batches).sort("actor")
    repos = pl.concat(batch.repo_facts for batch in batches).sort("repo")
    return users, repos, sum(batch.skipped for batch in batches)


def test_the_dumps_join_into_the_papers_profiles(tmp_path, monkeypatch):
    monkeypatch.setattr(facts, "BATCH_ROWS", 2)
    users, repos, skipped = read(write_dump(tmp_path / "dump"), tmp_path)
    assert users.select("actor", "user_type", "country", *COUNTS).rows() == [
        ("acme", "Organization", "US", 0, 1, 1, 0, 0, 0),
        ("ann", "User", "DE", 2, 0, 3, 6, 1, 2),
        ("bo", "User", None, 0, 1, 0, 0, 0, 0),
    ]
    assert repos.select("repo", "description", "language", "owner_type", "state").rows() == [
        ("acme/plots", None, "R", "Organization", None),
        ("ann/maps", None, None, "User", None),
        ("ann/plots", 'Say "hi",\\N on\ntwo lines\\', "R", "User", None),
        ("ann/tiny", "N", "C", "User", None),
        ("bo/old", None, None, "User", "gone"),
    ]
    assert skipped == 2
    assert users["actor_id"].count() == repos["repo_id"].count() == 0
    assert set(users["observed_at"]) == {datetime(2017, 5, 1, tzinfo=UTC)}
    assert [path.name for path in tmp_path.iterdir()] == ["dump"]


def test_counts_as_of_an_earlier_day_leave_out_what_came_later(tmp_path):
    paths = write_dump(tmp_path / "dump")
    users, _, _ = read(paths, tmp_path, observed_at=datetime(2013, 6, 1, tzinfo=UTC))
    assert users.filter(actor="ann").select(COUNTS).rows() == [(1, 0, 3, 0, 0, 0)]
    swapped, _, _ = read(paths, tmp_path, swap_followers=True)
    assert swapped["following"].to_list() == [0, 2, 0]


@pytest.mark.parametrize("followed_first", [True, False])
@pytest.mark.parametrize("has_mass_follower", [True, False])
def test_the_direction_of_followers_is_told_from_the_data(
    tmp_path, followed_first, has_mass_follower
):
    """Users 1 to 3 are famous. User 60, who owns nothing, may follow all the others."""
    pairs = [(star, fan) for star in (1, 2, 3) for fan in range(4 * star, 40)]
    pairs += [(user, 60) for user in range(1, 60)] * has_mass_follower
    day = '"2015-01-01 00:00:00"'
    rows = {
        "users": [f'{n},"u{n}",\\N,{day},"USR",0,0,\\N,\\N,\\N,\\N,\\N,\\N' for n in range(1, 61)],
        "projects": [
            f'{n},"https://x/repos/u{n}/r",{n},"r",\\N,\\N,{day},\\N,0' for n in (1, 2, 3)
        ],
        "watchers": [f"{repo},{user},{day}" for repo in (1, 2, 3) for user in range(9, 20)],
        "followers": [f"{a},{b},{day}" if followed_first else f"{b},{a},{day}" for a, b in pairs],
    }
    for table, lines in rows.items():
        (tmp_path / table).write_text("\n".join(lines))
    users, _, _ = read({table: tmp_path / table for table in rows}, tmp_path)
    assert users.filter(actor="u1").select(COUNTS[:2]).row(0) == (36 + has_mass_follower, 0)


def test_the_2015_users_give_a_country_and_no_counts(tmp_path):
    path = tmp_path / "users.csv"
    path.write_text('1,"ann","Ann",\\N,"Paris, France","a@x.org","2010-01-01 00:00:00","USR",0,0\n')
    users, _, _ = read({"users": path}, tmp_path)
    assert users.select("actor", "country", "followers").rows() == [("ann", "FR", None)]


def test_followers_alone_name_nobody(tmp_path):
    with pytest.raises(InputError, match=r"together with users\.csv"):
        read({"followers": write_dump(tmp_path / "dump")["followers"]}, tmp_path)
