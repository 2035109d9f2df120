from datetime import UTC, date, datetime, timedelta

import polars as pl

from storage.store.store import Store
from tests.flows.history import stored_until
from tests.storage.archive.server import archive_server
from tests.storage.github.fetching import TOKEN
from tests.storage.github.server import GitHub
from tests.storage.github.world import busy_repo

QUICK = ("--model", "own-rate", "--paths", 5, "--popularity-model", "last", "--out", "out")


def origins(tmp_path):
    return set(pl.read_parquet(tmp_path / "out/simulate/paths.parquet")["origin"].dt.date())


def test_refresh_catches_up_across_a_month_and_a_second_one_has_nothing_to_do(cli, tmp_path):
    with archive_server(tmp_path / "archive") as archive:
        events = stored_until(cli.workspace, archive, date(2024, 1, 30), date(2024, 2, 1))
        line = ("refresh", "archive", "--source", archive.url, "--until", "2024-02-01", *QUICK)
        line += ("--owner", "https://github.com/synthetic-org-0")
        cli(*line)
        assert {hour[:10] for hour in archive.asked()} == {"2024-01-31", "2024-02-01"}
        assert sorted(cli(*line).computed) == ["popularity", "simulate"]  # the subflows alone
        assert archive.asked() == []
    assert sum(source.events for source in Store(cli.workspace).sources().values()) == len(events)
    assert origins(tmp_path) == {date(2024, 2, 2)}
    assert (tmp_path / "out/popularity/forecasts.parquet").exists()


def test_refresh_from_the_api_follows_the_saved_cohort(cli, tmp_path, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN", raising=False)
    now = datetime.now(UTC).replace(microsecond=0)
    with GitHub(now) as github:
        monkeypatch.setenv("GITHUB_API_URL", github.url)
        monkeypatch.setenv("GH_TOKEN", TOKEN)
        github.host(busy_repo("acme/app"))
        cli("fetch", "--owner", "acme")
        github.host(busy_repo("acme/new", seed=1))
        ran = cli("refresh", "api", "--until", now.date() - timedelta(2), *QUICK)
    assert "acme/new" in ran.out
    forecast = pl.read_parquet(tmp_path / "out/simulate/forecast.parquet")
    assert set(forecast["repo"]) == {"acme/app", "acme/new"}
