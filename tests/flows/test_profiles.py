from datetime import UTC, datetime

from storage.cohort import Cohort
from storage.store.store import Store
from storage.tables.events import read_events
from tests.storage.tables.ghtorrent.dump import write_dump


def selection(cli, tmp_path, year):
    events = tmp_path / "events.txt"
    events.write_text("repo,type,actor,created_at\nAnn/plots,Watch,bo,2015-03-01\n")
    store = Store(cli.workspace)
    store.add(read_events(events))
    return store.select(Cohort(), datetime(year, 1, 1, tzinfo=UTC))


def test_counts_are_used_only_after_their_day_and_the_rest_always(cli, tmp_path):
    (tmp_path / "repos.csv").write_text("repo,language\nann/plots,R\n")
    (tmp_path / "users.csv").write_text("login,country,followers\nBo,Germany,7\n")
    (tmp_path / "bad.csv").write_text("login,followers\ncy,many\n")
    (tmp_path / "events.csv").write_text("repo,type,actor,day\na/b,Watch,bo,2020-01-02\n")
    ran = cli("profiles", "import", tmp_path, "--observed-on", "2020-06-01", fails=True)
    assert "bad.csv, line 2" in ran.err
    assert "events.csv" not in ran.err

    early, late = selection(cli, tmp_path, 2020), selection(cli, tmp_path, 2021)
    assert early.repos["language"].to_list() == ["R"]
    assert early.users.select("country", "followers").rows() == [("DE", None)]
    assert late.users.select("country", "followers").rows() == [("DE", 7)]


def test_a_ghtorrent_folder_reaches_the_selection(cli, tmp_path):
    write_dump(tmp_path / "mysql")
    (tmp_path / "mysql" / "commits.csv").write_text('1,"abc",1,1,1,"2012-01-01 00:00:00"\n')
    ran = cli("profiles", "import", "mysql")
    assert "most followed user is ann" in ran.out

    found = selection(cli, tmp_path, 2020)
    assert found.repos.select("language", "owner_type").rows() == [("R", "User")]
    assert found.users.select("actor", "followers", "following").rows() == [("bo", 0, 1)]
