from datetime import date
from inspect import unwrap

import pytest

from storage.days import midnight
from storage.errors import InputError
from tasks.runtime.result import Result
from tasks.simulation.outside import ScoredFile, read_scored_file


@pytest.fixture
def scored(tmp_path):
    def scored(*lines, header="origin,repo,path,type,created_at"):
        (tmp_path / "mine.csv").write_text("\n".join([header, *lines]))
        (out := tmp_path / "out").mkdir(exist_ok=True)
        unwrap(read_scored_file)(out, tmp_path / "mine.csv")
        return ScoredFile("mine.csv", Result.of(out))

    return scored


def bounds(*days):
    return [midnight(date(2024, 1, day)) for day in days]


WEEKS = ("2024-01-01,a/a,0,Push,2024-01-07T10:00:00Z", "2024-01-08,a/a,4,Watch,2024-01-09")


def test_the_file_gives_its_windows_its_name_and_its_number_of_paths(scored):
    file = scored(*WEEKS)
    assert file.windows(None, 16) == (date(2024, 1, 1), 2, 7)
    assert [(each.name, each.paths) for each in file.simulators()] == [("mine", 5)]
    file.check(bounds(1, 8, 15))
    file.check(bounds(8, 15))


@pytest.mark.parametrize("days", [(1, 8, 15, 22), (2, 9), (1, 15), (1, 4, 7)])
def test_windows_that_the_file_did_not_forecast_are_refused(scored, days):
    with pytest.raises(InputError, match="are not those of the windows"):
        scored(*WEEKS).check(bounds(*days))


def test_the_days_between_short_forecasts_are_not_scored_as_silence(scored):
    file = scored("2024-01-01,a/a,0,Push,2024-01-03", "2024-01-31,a/a,0,Push,2024-02-01")
    with pytest.raises(InputError, match="30 days apart, but its paths last 3"):
        file.windows(None, 16)


def test_paths_may_be_numbered_from_one_and_a_model_may_have_one_of_our_names(scored):
    lines = [f"replay,a/a,{path},Push,2024-01-02" for path in (1, 2, 3)]
    [model] = scored(*lines, header="model,repo,path,type,created_at").simulators()
    assert (model.name, model.paths) == ("replay (file)", 3)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("2024-01-01,a/a,,Push,2024-01-02", "line 2, column path"),
        ("2024-01-01,a/a,0,Release,2024-01-02", "'Release' is not one of the ten types"),
        ("2024-01-03,a/a,0,Push,2024-01-02", "column origin"),
    ],
)
def test_a_row_that_is_no_simulated_event_is_named(scored, line, message):
    with pytest.raises(InputError, match=message):
        scored(line)
