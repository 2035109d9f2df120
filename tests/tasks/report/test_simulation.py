"""The page of `simulate` in a browser. `test_demo.py` has the trained models."""

import polars as pl
import pytest
from playwright.sync_api import expect

from models.evaluation.baselines import OwnRate, Replay
from models.pretrained.weights import WeightsFiles
from storage.cohort import Cohort
from storage.schema import REPO_FACTS
from storage.store.store import Store
from storage.workspace import Workspace
from tasks.history import save_selection
from tasks.report import repo_details
from tasks.report.page import Remarks
from tasks.report.simulation import report_simulation
from tasks.simulation.results import Sampled, summarise
from tasks.simulation.sampling import sample_window
from tasks.watch.counts import review_counts
from tasks.watch.development import forecast_development
from tasks.watch.listing import MissingAndArchived, write_watchlist
from tasks.watch.results import LATEST, SKILL, Watched, conformed, save_sentences
from tests.browser import assert_fits, plotted
from tests.storage.store.batches import batch, covers, day, event, frame

MARKUP = '</script><img src=x onerror="document.title=1"><b>{{7*7}}&amp;'
ODD = "odd/<i>&#+%20"
END, DAYS, PATHS = 600, 7, 100
REAL = Remarks([], synthetic=False)
# Each repository's pushes a day, and the days on which it has them.
PUSHES = {f"a/{number}": (1, range(500, END)) for number in range(1, 18)} | {
    ODD: (3, range(END)),
    "b/surge": (9, range(END - DAYS, END)),
    "b/drop": (5, range(400, END - DAYS)),
    "b/fading": (1, [0, 150, 300]),
    "b/rare": (1, range(0, END - 30, 40)),
    "b/silent": (1, range(100)),
    "b/closed": (1, range(500)),
}
OBSERVED = [(0, 560), (563, END)]
ALARMS = {
    "key": ["b/drop", "b/surge"],
    "alarm": ["drop", "surge"],
    "surprise": [5.0, 9.0],
    "alarm_type": ["PushEvent"] * 2,
    "alarm_events": [0, 63],
    "alarm_expected": [35.0, 2.0],
}


def plant_alarms(out):
    conformed(pl.DataFrame(ALARMS), LATEST).write_parquet(out / "latest.parquet")
    SKILL.to_frame().write_parquet(out / "skill.parquet")
    save_sentences(out, caveats=[])


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    events = [
        event(repo, number + push / 100, actor=MARKUP if repo == ODD else "ann")
        for repo, (count, days) in PUSHES.items()
        for number in days
        if any(start <= number < end for start, end in OBSERVED)
        for push in range(count)
    ]
    events.append(event("b/surge", 1, actor="ann"))
    events += [event("a/1", n, "IssuesEvent", action="opened") for n in range(563, END)]
    fact = {"repo": ODD, "description": MARKUP, "observed_at": day(0), "timeless": True}
    coverage = [covers(*span, type="PushEvent") for span in OBSERVED]
    coverage += [covers(*span, type="IssuesEvent") for span in OBSERVED]
    store = Store(Workspace(tmp_path_factory.mktemp("store")))
    store.add(batch("api", "api", events, coverage, repo_facts=frame(REPO_FACTS, [fact])))
    return store


def simulate(run, store, model):
    """Returns the arguments of the report, for a forecast that follows one of a week before."""

    def forecast(model, origin, previous):
        history = run(lambda out: save_selection(store.select(Cohort(), origin), out))
        shard = run(sample_window, model, [], history, origin, DAYS, PATHS, 0)
        sampled = Sampled(model.name, origin, history, [shard])
        summary = run(summarise, sampled, DAYS, PATHS)
        counts = run(review_counts, sampled, summary, run(plant_alarms), previous, DAYS, PATHS)
        return sampled, summary, counts

    *_, before = forecast(model, day(END - DAYS), None)
    sampled, summary, counts = forecast(model, day(END), before / "moments.parquet")
    past = sampled.history, sampled.origin
    development = run(forecast_development, *past, WeightsFiles.find("risk"), 0)
    others = MissingAndArchived(["no/such"], {"b/closed": "archived"})
    listed = run(write_watchlist, *past, development, others, counts)
    return sampled, summary, Watched(listed, development, counts), DAYS, PATHS


@pytest.fixture(scope="module")
def simulated(run, store):
    return simulate(run, store, OwnRate())


@pytest.fixture(scope="module")
def report(run, simulated):
    return run(report_simulation, *simulated, REAL)


def names(page):
    return page.locator("#table .repo")


def test_the_verdict_names_what_to_look_at_and_leads_to_it(read, report, simulated):
    at_risk = simulated[2].rows.filter(section="at risk")["repo"].to_list()
    page = read(report)
    verdict = page.locator("#verdict")
    expect(verdict).to_contain_text(f"may go a year without development: {', '.join(at_risk[:3])}")
    expect(verdict).to_contain_text("The last year's data has 1 gap.")
    expect(verdict).to_contain_text("It was not tried on the past")
    expect(names(page).first).to_have_text("b/fading")
    expect(page.locator("#alarms .repo")).to_have_text(["b/surge", "b/drop"])
    expect(page.locator("#alarms")).to_contain_text("63 in the last 7 days, against 2.0 expected")
    for sentence, repos in {
        "1 repository has gone a year without": ["b/silent"],
        "1 repository is archived or gone": ["b/closed"],
        "1 repository could not be judged": ["no/such"],
        "The forecast has changed for 1": ["b/surge"],
    }.items():
        verdict.locator("p", has_text=sentence).locator("[data-show]").last.click()
        expect(names(page)).to_have_text(repos)
    page.get_by_label("Show").select_option("at risk")
    expect(names(page)).to_have_text(at_risk)


def test_the_claim_is_about_merges_where_no_push_was_observed(read, run, tmp_path):
    merges = [event("a/a", n, "PullRequestEvent", action="merged") for n in range(END)]
    store = Store(Workspace(tmp_path))
    store.add(batch("api", "api", merges, [covers(0, END, type="PullRequestEvent")]))
    verdict = read(run(report_simulation, *simulate(run, store, Replay()), REAL)).locator(
        "#verdict"
    )
    expect(verdict).to_contain_text("The risk of a year without a merge is low for 1 repository.")
    expect(verdict).to_contain_text("Pushes were not observed")


def test_the_table_searches_sorts_and_turns_pages(read, report):
    page = read(report)
    expect(page.locator("#count")).to_have_text("1 to 20 of 25")
    events = page.locator("#table").get_by_role("button", name="Events")
    events.click()
    assert names(page).all_text_contents()[:2] == ["b/drop", ODD]
    expect(page.locator("#chosen-order")).to_contain_text("“Events”, descending")
    events.click()
    page.get_by_role("button", name="Next").click()
    assert names(page).all_text_contents()[-3:] == [ODD, "b/drop", "no/such"]
    page.get_by_role("button", name="Undo").click()
    expect(names(page).first).to_have_text("b/fading")

    for typed, repo in {
        "dormant": "b/silent",
        "ONERROR odd": ODD,
        "git@github.com:b/drop.git": "b/drop",
        " https://github.com/B/Rare/issues/3?q=1": "b/rare",
    }.items():
        page.get_by_role("searchbox").fill(typed)
        expect(names(page)).to_have_text([repo])
    page.get_by_role("searchbox").fill("b/closed")
    expect(page.locator("#table td").last).to_contain_text("0 to")


def test_a_range_of_nothing_gives_way_to_the_chance_of_any_event(read, report, simulated):
    forecast = pl.read_parquet(simulated[1] / "forecast.parquet")
    row = forecast.filter(pl.col("mean") > 0, type="total", q90=0).row(0, named=True)
    page = read(report)
    page.get_by_role("searchbox").fill(row["repo"])
    expect(page.locator("#table td").last).to_have_text(f"0{1 - row['p_quiet']:.0%} chance of any")


def test_new_issues_are_those_of_the_file(read, report, simulated):
    [row] = pl.read_parquet(simulated[1] / "actions.parquet").filter(repo="a/1").to_dicts()
    shown = read(report, "#repo=a/1").locator("dialog tr", has_text="New issues").locator("td")
    expect(shown).to_have_text(["New issues", str(row["q50"]), f"{row['q10']} to {row['q90']}"])


def test_one_press_of_back_leaves_after_any_number_of_repositories(read, report):
    page = read(report)
    address = page.url
    for repo in names(page).all()[:3]:
        repo.click()
        page.get_by_role("button", name="Close").click()
        expect(page).to_have_url(address)
    names(page).first.click()
    page.go_back()
    expect(page.locator("dialog")).to_be_hidden()
    page.go_back()
    expect(page).to_have_url("about:blank")


def test_a_shared_link_opens_in_any_letter_case_with_its_dates_and_source(read, report):
    page = read(report, "#repo=B/Fading")
    dialog = page.locator("dialog")
    expect(dialog).to_contain_text("Forecast for 24 Aug to 30 Aug 2024")
    expect(dialog.locator(".age.old")).to_contain_text("days old")
    expect(dialog.get_by_text("Open on GitHub")).to_have_attribute(
        "href", "https://github.com/b/fading"
    )
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    dialog.get_by_text("Copy link").click()
    expect(dialog).to_contain_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == page.url
    development = plotted(page, "Days with development")
    assert [at for at, days in enumerate(development["days"]) if days] == [0, 5, 9]
    assert len(development["ann"]) == 3
    page.keyboard.press("Escape")
    expect(page).to_have_url((report / "report.html").as_uri())

    expect(read(report, "#repo=no/where").locator("dialog")).to_contain_text(
        "no repository called no/where"
    )


def test_a_phone_shows_a_gap_and_keeps_users_text_as_text(read, run, store, monkeypatch):
    monkeypatch.setattr(repo_details, "MOST_CHARTED", 8)
    page = read(run(report_simulation, *simulate(run, store, Replay()), REAL), width=360)
    expect(page.get_by_text("Last development: 29 Oct 2023")).to_be_visible()
    page.get_by_role("searchbox").fill("odd")
    names(page).click()
    expect(page.locator("#dialog-title")).to_have_text(ODD)
    expect(page.locator("dialog")).to_contain_text(MARKUP)
    expect(page.get_by_text("Open on GitHub")).to_be_hidden()
    fan = plotted(page, "History and forecast")
    assert set(fan["forecast"]) == {7 * 3}
    assert fan["observed"][-41:] == [7 * 3] + [None] * 9 + [7 * 3] * 31
    assert fan["at least: partly unobserved"][-40:-36] == [None, None, None, 4 * 3]
    expect(page.locator("img, i")).to_have_count(0)
    observed = page.locator("dialog figure", has_text="History and").locator(".js-line").first
    expect(observed).to_have_css("stroke", "rgb(27, 31, 39)")
    page.emulate_media(color_scheme="dark")
    expect(observed).to_have_css("stroke", "rgb(231, 233, 238)")
    assert_fits(page)

    page.evaluate("location.hash = 'repo=a/9'")
    expect(page.locator("dialog")).to_contain_text("no room for its charts")
