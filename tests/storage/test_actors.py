import hashlib

import polars as pl
import pytest

from storage.actors import bot_login, standard_login, without_addresses


def apply(function, text):
    return pl.select(function(pl.lit(text, pl.String))).item()


@pytest.mark.parametrize(
    ("text", "login"),
    [
        ("dependabot[bot]", "dependabot[bot]"),
        ("Dependabot[BOT]", "dependabot[bot]"),
        ("dependabot", "dependabot[bot]"),
        ("app/dependabot", "dependabot[bot]"),
        ("App/Own-Tool", "own-tool[bot]"),
        ("49699333+dependabot[bot]@users.noreply.github.com", "dependabot[bot]"),
        ("123+Own-Tool[Bot]@users.noreply.github.com", "own-tool[bot]"),
        ("dependabot[bot] <support@github.com>", "dependabot[bot]"),
        ("Renovate Bot <bot@renovateapp.com>", "renovate[bot]"),
        ("Renovate Bot", "renovate-bot[bot]"),
        ("GitHub Actions", "github-actions[bot]"),
        ("github-actions@github.com", "github-actions[bot]"),
        ("Action@GitHub.com", "github-actions[bot]"),
        ("Copilot", "copilot[bot]"),
        ("198982749+Copilot@users.noreply.github.com", "copilot[bot]"),
        ("snyk-bot@snyk.io", "snyk-bot[bot]"),
        ("acme-release-bot", "acme-release-bot[bot]"),
    ],
)
def test_a_bot_is_recognised_in_each_spelling(text, login):
    assert apply(bot_login, text) == login
    assert apply(standard_login, login) == login


@pytest.mark.parametrize(
    "text",
    [
        "Talbot",
        "jane.talbot@example.org",
        "77+talbot@users.noreply.github.com",
        "Abbot",
        "bot-anist",
        "robotics-fan",
        "Yann Le Bot",
        "yann-le-bot",
        "jan.bot@example.org",
        "ada@dependabot.com",
        "ada@my-bot",
        "apple",
        "ghostwriter",
    ],
)
def test_people_are_left_as_they_are(text):
    assert apply(bot_login, text) is None
    assert apply(standard_login, text) == text


def test_a_deleted_account_is_unknown():
    assert [apply(standard_login, text) for text in ("ghost", "Ghost", None)] == [None] * 3


def test_no_address_is_kept():
    names = pl.Series(["ada", "Ada@example.org", "1+tool[bot]@users.noreply.github.com", None])
    pseudonym = "user-" + hashlib.sha256(b"ada@example.org").hexdigest()[:16]
    assert without_addresses(names).to_list() == ["ada", pseudonym, "tool[bot]", None]
