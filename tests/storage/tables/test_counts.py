from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

from storage.errors import InputError
from storage.tables.counts import clean_counts, read_counts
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


def daily(rates, days=200):
    counts = np.random.default_rng(0).poisson(rates, (days, len(rates)))
    rows = [
        (f"a/r{repo}", date(2024, 1, 1) + timedelta(day), int(count))
        for (day, repo), count in np.ndenumerate(counts)
    ]
    return pl.DataFrame(rows, ["repo", "day", "stars"], orient="row").sort("repo", "day")


@pytest.mark.parametrize("rates", [[8, 1, 0.1], [0.5], [2, 0.03]])
def test_zero_days_that_a_group_by_left_out_are_put_back(rates):
    whole = daily(rates)
    given = whole.filter(pl.col("stars") > 0)
    table = clean_counts(given)
    span = pl.col("day").is_between(given["day"].min(), given["day"].max())
    assert table.counts.equals(whole.filter(span))
    assert "GROUP BY" in table.notes[0]
    assert clean_counts(whole).notes == []


def test_days_that_cannot_be_zeros_stay_unobserved():
    number = pl.col("day").dt.ordinal_day()
    given = daily([40, 2]).filter(
        pl.col("stars") > 0,
        ~number.is_between(20, 22),  # nothing was collected
        (pl.col("repo") == "a/r1") | (number != 50),
        (pl.col("repo") == "a/r0") | (number < 150),
    )
    added = clean_counts(given).counts.filter(stars=0)
    assert set(added["repo"]) == {"a/r1"}
    assert added.filter(number.is_between(20, 22) | (number >= 150)).is_empty()


@pytest.mark.parametrize("day", [date(2025, 1, 1), date(2019, 5, 5)])
def test_a_stray_day_is_left_out_and_named(day):
    whole = daily([5, 1])
    table = clean_counts(pl.concat([whole, whole.head(1).with_columns(day=day)]))
    assert table.counts.equals(whole)
    assert f"a/r0 on {day}" in table.notes[0]


def test_the_real_ranking_is_unchanged():
    path = shared("data/popularity/ranking-2022-2024.parquet")
    assert read_counts(path).equals(pl.read_parquet(path).sort("repo", "day"))
