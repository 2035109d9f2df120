from inspect import unwrap

import pytest

from tasks.runtime.result import Result
from tests.browser import report_page


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Runs a stage's plain function, with no Prefect, and returns its result."""

    def run(stage, *arguments):
        out = tmp_path_factory.mktemp("stage")
        unwrap(stage)(out, *arguments)
        return Result.of(out)

    return run


@pytest.fixture(scope="module")
def tab():
    with report_page() as page:
        yield page


@pytest.fixture
def read(tab):
    """Opens a report in a tab that was blank before."""

    def read(report, fragment="", width=1200):
        tab.set_viewport_size({"width": width, "height": 800})
        tab.goto("about:blank")
        tab.goto((report / "report.html").as_uri() + fragment)
        tab.wait_for_selector("#count:not(:empty)", state="attached")
        return tab

    return read
