"""A headless Chromium that can reach nothing but loopback."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 120_000
OFFLINE = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
]


@contextmanager
def browser_page():
    """Uses the Chromium on the PATH, or else the one from `playwright install chromium`."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    expect.set_options(timeout=PATIENCE_MS)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=OFFLINE) as browser,
    ):
        page = browser.new_page(viewport={"width": 1200, "height": 800})
        page.set_default_timeout(PATIENCE_MS)
        yield page


@contextmanager
def report_page():
    """Fails if a script does, if the console complains, or if the page asks for anything."""
    problems = []
    with browser_page() as page:
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda asked: asked.is_navigation_request() or problems.append(asked))
        yield page
    assert not problems


def plotted(page, title):
    """The values of each named trace, in the open dialog's chart with this title."""
    chart = page.locator("dialog figure", has_text=title).first.locator(".js-plotly-plot")
    values = "trace => [trace.name, trace.orientation === 'h' ? trace.x : trace.y]"
    return chart.evaluate(f"node => Object.fromEntries(node.data.map({values}))")


def assert_fits(page):
    """Fails if the page, its dialog or its main table has to be scrolled sideways."""
    for node in page.locator("html, dialog, .scroll:has(#table), .scroll:has(.standings)").all():
        assert node.evaluate("node => node.scrollWidth <= node.clientWidth")
