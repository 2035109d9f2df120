import pytest

from storage.cohort import Cohort
from storage.forecasts import Forecasts
from storage.workspace import Workspace
from tests.storage.store.batches import day


@pytest.fixture
def of(tmp_path):
    def of(days=16, seed=0, **cohort):
        return Forecasts.of(Workspace(tmp_path), Cohort(**cohort), "count-first", days, seed)

    return of


def keep(forecasts, *days):
    forecasts.folder.mkdir(parents=True)
    for number in days:
        forecasts.at(day(number)).touch()


def test_the_previous_forecast_is_the_last_earlier_one_of_the_same_request(of):
    first = of(repo=["o/a", "o/b"])
    keep(first, 1, 3, 5, 7)
    assert of(repo=["https://github.com/O/B", "o/a"], seed=1).before(day(5)) == first.at(day(3))
    assert first.before(day(1)) is None
    assert of(repo=["o/a"]).before(day(5)) is None
    assert of(repo=["o/a", "o/b"], days=30).before(day(5)) is None


def test_samples_of_different_seeds_keep_their_own_forecasts(of):
    first, second = of(sample=5, seed=0), of(sample=5, seed=1)
    keep(first, 1, 3)
    keep(second, 1)
    assert first.at(day(1)) != second.at(day(1))
    assert second.before(day(5)) == second.at(day(1))
    assert of(sample=5, seed=2).before(day(5)) is None
