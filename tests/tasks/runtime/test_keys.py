from datetime import UTC, date, datetime
from inspect import unwrap

from storage.cohort import Cohort
from tasks.runtime.keys import cache_key
from tasks.runtime.result import Result
from tests.tasks.runtime import toy


def key(value, task=toy.load):
    return cache_key(unwrap(task), {"value": value})


def test_values_that_a_task_could_tell_apart_have_different_keys(tmp_path):
    values = [
        *(None, 1, 1.0, True, "1", "", [], {}, [1], [[1]], [1, 2], [2, 1], {1: 2}, {"1": 2}),
        *(date(2024, 1, 1), datetime(2024, 1, 1, tzinfo=UTC), "2024-01-01"),
        *(Cohort(), Cohort(top=1), Cohort(sample=1), Result(tmp_path, "a"), ["Result", "a"]),
    ]
    assert len({key(value) for value in values}) == len(values)
    assert key(1, toy.load) != key(1, toy.total)


def test_a_file_inside_settings_counts_by_its_content(tmp_path):
    cohort = Cohort(repos_file=tmp_path / "repos.txt")
    keys = []
    for text in ("a/b", "a/c", "a/b"):
        cohort.repos_file.write_text(text)
        keys.append(key(cohort))
    assert keys[0] == keys[2] != keys[1]
