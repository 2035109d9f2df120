"""A report in a real browser. `test_demo.py` checks the charts of the trained models."""

import polars as pl
from playwright.sync_api import expect

from tasks.report import portraits
from tasks.runtime.stage import Work
from tests.browser import plotted, report_page
from tests.flows.simulation import day

MARKUP = '</script><img src=x onerror="document.title=1"><b>{{7*7}}&amp;'
ODD = "odd/<i>&#+%20"


def write_events(folder):
    """`a/N` has N pushes a day. Days 100 to 102 are unobserved, and so is `a/stale` after 60."""
    daily = {f"a/{number}": number for number in range(1, 24)} | {ODD: 30}
    tables = {
        "early": (daily, range(100)),
        "late": (daily, range(103, 140)),
        "stale": ({"a/stale": 1}, range(60)),
    }
    for name, (pushes, days) in tables.items():
        rows = [
            (repo, "Push", f"user{push}", f"{day(number)}T12:00:{push:02}Z")
            for repo, count in pushes.items()
            for number in days
            for push in range(count)
        ]
        table = pl.DataFrame(rows, ["repo", "type", "actor", "created_at"], orient="row")
        table.write_parquet(folder / f"{name}.parquet")
        yield folder / f"{name}.parquet"


def test_a_reader_can_search_sort_and_open_repositories(cli, tmp_path, monkeypatch):
    pl.DataFrame({"repo": [ODD], "description": MARKUP}).write_csv("repos.csv")
    cli("ingest", *write_events(tmp_path), "--workers", 1)
    cli("profiles", "import", "repos.csv")
    # In this process, so that the smaller limit holds.
    monkeypatch.setattr("tasks.runtime.stage.Stage.is_shard", Work.is_shard)
    monkeypatch.setattr(portraits, "MOST_PORTRAITS", 22)
    cohort = ("--owner", "a", "--owner", "odd", "--repo", "no/such")
    cli("simulate", *cohort, "--model", "replay", "--days", 7, "--paths", 2, "--out", "out")

    with report_page() as page:
        page.goto((tmp_path / "out/report.html").as_uri())
        names = page.locator("#table .repo")
        expect(page.locator("#count")).to_have_text("1 to 20 of 26")
        expect(page.locator("#watchlist tbody")).to_contain_text("no/such")
        expect(page.locator(".callout")).to_contain_text("no forecast for 2 repositories")
        expect(page.locator("#trust")).to_contain_text("Gaps in the last year")
        expect(page.locator(".synthetic")).to_have_count(0)

        events = page.locator("#table").get_by_role("button", name="Events")
        events.click()
        assert names.all_text_contents()[:3] == [ODD, "a/23", "a/22"]
        events.click()
        assert names.all_text_contents()[:2] == ["a/1", "a/2"]
        page.get_by_role("button", name="Next").click()
        assert names.all_text_contents()[-3:] == [ODD, "no/such", "a/stale"]
        page.get_by_label("State").select_option("missing")
        expect(names).to_have_text(["no/such"])
        page.get_by_label("State").select_option("")

        page.get_by_role("searchbox").fill("ONERROR odd")
        expect(names).to_have_text([ODD])
        names.click()
        expect(page.locator("#dialog-title")).to_have_text(ODD)
        expect(page.locator("dialog")).to_contain_text(MARKUP)
        expect(page.locator("img, i")).to_have_count(0)
        fan = plotted(page, "History and forecast")
        assert set(fan["forecast"]) == {7 * 30}
        assert fan["observed"][-41:] == [7 * 30] + [None] * 9 + [7 * 30] * 31
        assert fan["at least: partly unobserved"][-40:-36] == [None, None, None, 4 * 30]
        page.go_back()
        expect(page.locator("dialog")).to_be_hidden()

        page.get_by_role("searchbox").fill("a/1")
        names.first.click()
        expect(page.locator("dialog")).to_contain_text("no room for its charts")
        page.keyboard.press("Escape")

        page.set_viewport_size({"width": 360, "height": 740})
        names.last.click()
        observed = page.locator("dialog .js-line").first
        expect(observed).to_have_css("stroke", "rgb(27, 31, 39)")
        page.emulate_media(color_scheme="dark")
        expect(observed).to_have_css("stroke", "rgb(231, 233, 238)")
        for scrolled in page.locator("html, dialog, .scroll").all():
            assert scrolled.evaluate("node => node.scrollWidth <= node.clientWidth")
