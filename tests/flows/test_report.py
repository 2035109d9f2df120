"""A report in a real browser. `test_demo.py` checks the charts of the trained models."""

from playwright.sync_api import expect

from storage.schema import REPO_FACTS
from storage.store.store import Store
from tasks.report import portraits
from tests.browser import plotted, report_page
from tests.storage.store.batches import day, event, frame, table

MARKUP = '</script><img src=x onerror="document.title=1"><b>{{7*7}}&amp;'
ODD = "odd/<i>&#+%20"


def batches():
    """`a/N` has N pushes a day. Days 100 to 102 are unobserved, and so is `a/stale` after 60."""
    daily = {f"a/{number}": number for number in range(1, 24)} | {ODD: 30}
    fact = {"repo": ODD, "description": MARKUP, "observed_at": day(0), "timeless": True}
    for pushes, start, end in ((daily, 0, 100), (daily, 103, 140), ({"a/stale": 1}, 0, 60)):
        events = [
            event(repo, number + push / 100, actor=f"user{push}")
            for repo, count in pushes.items()
            for number in range(start, end)
            for push in range(count)
        ]
        yield table(f"until {end}", events, start, end, repo_facts=frame(REPO_FACTS, [fact]))


def test_a_reader_can_search_sort_and_open_repositories(cli, in_process, tmp_path, monkeypatch):
    for batch in batches():
        Store(cli.workspace).add(batch)
    monkeypatch.setattr(portraits, "MOST_PORTRAITS", 22)
    cohort = ("--owner", "a", "--owner", "odd", "--repo", "no/such")
    ran = cli("simulate", *cohort, "--model", "replay", "--days", 7, "--paths", 2, "--out", "out")
    assert "at own rate" in ran.out
    assert "80% interval " not in ran.out

    with report_page() as page:
        page.goto((tmp_path / "out/report.html").as_uri())
        names = page.locator("#table .repo")
        expect(page.locator("#count")).to_have_text("1 to 20 of 26")
        expect(page.locator("#watchlist tbody")).to_contain_text("no/such")
        expect(page.locator(".callout")).to_contain_text("no forecast for 2 repositories")
        expect(page.locator(".callout")).to_contain_text("not observed for 1 repository")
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
