from datetime import date, timedelta

import polars as pl
import pytest

from storage.errors import InputError
from storage.tables.counts import read_counts
from tests.shared_data import shared


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "counts.csv").write_text(text, "utf-8")
        return read_counts(tmp_path / "counts.csv")

    return read


@pytest.mark.parametrize(
    ("separator", "cell", "number"),
    [
        (",", '"1,234"', 1234),
        (",", "1.234E+03", 1234),
        (",", "12.0", 12),
        (",", "(3)", -3),
        (",", "\u22123", -3),
        (",", "n/a", None),
        (";", "1.234", 1234),
        (";", "1\xa0234", 1234),
        (";", "12,0", 12),
    ],
)
def test_numbers_as_spreadsheets_show_them(read, separator, cell, number):
    text = "Repo|Date|Stars\na/b|2024-01-02|".replace("|", separator) + cell
    assert read(text).rows() == [("a/b", date(2024, 1, 2), number)]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("a/b,2024-01-02,1.234", "line 2, column stars: '1.234' could be thousands"),
        ("a/b,2024-01-02,2.5", "not a whole number"),
        ("a/b,2024-01-02,#DIV/0!", "not a whole number"),
        ("b,2024-01-02,1", "not a repository"),
        ("a/b,,1", "not a day"),
        ("a/b,2024-01-02,1\nA/B,2024-01-02,2", "different counts for a/b on 2024-01-02"),
    ],
)
def test_doubtful_counts_are_refused(read, lines, message):
    with pytest.raises(InputError, match=message):
        read("repo,day,stars\n" + lines)


def test_running_totals_are_never_taken_for_daily_counts(read):
    days = [day for day in range(40) if day != 20]
    lines = "".join(f"a/b,{date(2024, 1, 1) + timedelta(day)},{500 + 3 * day}\n" for day in days)
    with pytest.raises(InputError, match="running totals"):
        read("repo,day,stars\n" + lines)
    assert read("repo,day,new_stars\n" + lines)["stars"][0] == 500
    changes = read("repo,day,total_stars\n" + lines)["stars"].to_list()
    assert changes == [None if day in (0, 21) else 3 for day in days]


def test_the_real_ranking_is_unchanged():
    path = shared("data/popularity/ranking-2022-2024.parquet")
    assert read_counts(path).equals(pl.read_parquet(path).sort("repo", "day"))
