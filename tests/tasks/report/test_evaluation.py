"""The page of `evaluate` in a browser."""

import pytest
from playwright.sync_api import expect

from models.evaluation.baselines import OwnRate, Replay, Silence
from storage.cohort import Cohort
from storage.store.store import Store
from storage.workspace import Workspace
from tasks.history import save_selection
from tasks.report.evaluation import report_evaluation
from tasks.report.page import Remarks
from tasks.simulation.results import Sampled
from tasks.simulation.sampling import sample_window
from tasks.simulation.scoring import pool_scores, score_window
from tests.browser import assert_fits, plotted
from tests.storage.store.batches import batch, covers, day, event

DAYS, PATHS, BOUNDS = 7, 20, [day(n) for n in (70, 77, 84)]
MINE = "<i>mine</i>"


@pytest.fixture(scope="module")
def evaluate(run, tmp_path_factory):
    """`a/N` has N new issues a day, so replay is perfect. `a/late` begins in the first window."""
    events = [
        event(f"a/{count}", number + issue / 100, "IssuesEvent", action="opened")
        for count in range(1, 17)
        for number in range(84)
        for issue in range(count)
    ]
    events += [event("a/late", number) for number in range(70, 84)]
    store = Store(Workspace(tmp_path_factory.mktemp("store")))
    store.add(batch("api", "api", events, [covers(0, 84)]))
    histories = [
        run(lambda out, end: save_selection(store.select(Cohort(), end), out), end)
        for end in BOUNDS
    ]

    def evaluate(models):
        samples = [
            Sampled(
                name, origin, past, [run(sample_window, model, [], past, origin, DAYS, PATHS, 0)]
            )
            for name, model in models.items()
            for origin, past in zip(BOUNDS[:-1], histories, strict=False)
        ]
        scores = []
        for origin, past, later in zip(BOUNDS, histories, histories[1:], strict=False):
            drawn = {s.model: (s.shards, PATHS) for s in samples if s.origin == origin}
            scores.append(run(score_window, past, later, origin, DAYS, drawn, PATHS, 0))
        pooled, remarks = run(pool_scores, scores, 0), Remarks([], synthetic=False)
        return run(report_evaluation, samples, histories[-1], scores, pooled, DAYS, PATHS, remarks)

    return evaluate


def test_several_models_are_judged_and_the_worst_losses_come_first(read, evaluate):
    page = read(evaluate({MINE: Silence(), "steady": OwnRate()}))
    verdict = page.locator("#verdict")
    expect(verdict).to_contain_text(f"{MINE} did worse than the best simple rule")
    expect(verdict).to_contain_text("steady did worse than the best simple rule")
    expect(verdict).to_contain_text("Of 6 scores")
    expect(verdict).to_contain_text("which cannot be tested for chance, it was behind replay")
    expect(verdict).to_contain_text("in 17 repositories of 17, most of all in a/16, a/15, a/14.")
    expect(verdict).to_contain_text("before the first window has 16 repositories")
    expect(verdict).to_contain_text("in 0 of 33 forecasts")
    new_issues = page.locator("#trust tr", has_text="New issues").first
    expect(new_issues.locator("td").last).to_have_text("worse")
    first = page.locator("#table tbody tr").first
    expect(first.locator("td")).to_have_text(
        ["a/16", "224", "112.00", "0.00", "112.00worse", "0 of 2"]
    )
    first.get_by_role("link").click()
    assert plotted(page, "Mix of types")["what happened"][0] == 7 * 16
    assert plotted(page, "Each window")["what happened"] == [7 * 16] * 2
    expect(page.locator("i")).to_have_count(0)


def test_a_baseline_as_the_model_is_not_compared_with_itself(read, evaluate):
    page = read(evaluate({"replay": Replay()}), width=360)
    expect(page.locator("#verdict")).to_contain_text("replay did best of the simple rules")
    expect(page.locator("#verdict")).not_to_contain_text("80% range")
    expect(page.get_by_role("button", name="Difference")).to_have_count(0)
    page.locator("#table .repo").first.click()
    assert plotted(page, "History and forecast")["forecast"][-1] == 7 * 16
    assert_fits(page)
