"""Who an actor is: a person, a bot in any of its spellings, or unknown."""

import hashlib
from functools import cache

import polars as pl

# Accounts and git authors that are bots without saying so. Those that only land people's work,
# such as bors, are left out: their pushes are often all that shows a project's development.
_WELL_KNOWN = """allcontributors actions-user appveyorbot autofix-ci claassistant codecov
codecov-commenter codecov-io conda-forge-admin conda-forge-linter copilot copilot-swe-agent
coveralls dependabot dependabot-preview dependabot-support depfu github-action github-actions
gitter-badger googlebot greenkeeper greenkeeperio imgbot imgbotapp meeseeksmachine pre-commit-ci
pyup regro-cf-autotick renovate renovatebot scala-steward semantic-release snyk stickler-ci
transifex-integration travis-ci weblate whitesource-renovate"""
_LANDS_OTHERS_WORK = r"merge|^facebook-github-bot$"
# Le Bot and De Bot are surnames.
_SURNAME = r"(?:^|[-_.])(?:le|de)[-_]bot$"

_ADDRESSES = {
    "49699333+dependabot[bot]@users.noreply.github.com": "dependabot",
    "27856297+dependabot-preview[bot]@users.noreply.github.com": "dependabot-preview",
    "29139614+renovate[bot]@users.noreply.github.com": "renovate",
    "41898282+github-actions[bot]@users.noreply.github.com": "github-actions",
    "66853113+pre-commit-ci[bot]@users.noreply.github.com": "pre-commit-ci",
    "dependabot[bot]@users.noreply.github.com": "dependabot",
    "github-actions[bot]@users.noreply.github.com": "github-actions",
    "action@github.com": "github-actions",
    "actions@github.com": "github-actions",
    "bot@renovateapp.com": "renovate",
    "hosted@weblate.org": "weblate",
    "me@scala-steward.org": "scala-steward",
    "noreply@weblate.org": "weblate",
    "support@dependabot.com": "dependabot",
    "support@greenkeeper.io": "greenkeeper",
}

# GitHub shows every deleted account under this login.
_DELETED_ACCOUNT = "ghost"


def bot_login(name: pl.Expr) -> pl.Expr:
    """Return `NAME[bot]` in lower case where the text names a bot, and null elsewhere.

    The text may be a login, `app/NAME`, a git author's name, an e-mail address, or
    `Name <address>`, in any letter case.
    """
    text = name.str.to_lowercase()
    address = text.str.extract(r"([^\s<]+@[^\s>]+)")
    marked = text.str.extract(r"([\w.-]+) ?\[bot\]")
    app = text.str.extract(r"^apps?/([\w.-]+)$")
    # A login, a name with its spaces as dashes, or the mailbox of an address.
    login = text.str.extract(r"^(?:\d+\+)?([^<@]*[^<@\s])").str.replace_all(" ", "-", literal=True)
    is_well_known = login.str.strip_suffix("-bot").is_in(_WELL_KNOWN.split())
    has_suffix = text.str.contains(r"^[\w+.-]+[-_]bot(?:@|$)") & ~login.str.contains(
        f"{_LANDS_OTHERS_WORK}|{_SURNAME}"
    )
    known = pl.coalesce(address, text).replace_strict(_by_address(), default=None)
    return (
        pl.coalesce(marked, app, known, pl.when(is_well_known | has_suffix).then(login)) + "[bot]"
    )


def without_addresses(names: pl.Series) -> pl.Series:
    """Replace each e-mail address with its bot's login, or else with a pseudonym for the person."""
    hidden = {address: bot or _pseudonym(address) for address, bot in _addresses(names)}
    return names.replace(hidden) if hidden else names


def hidden_bots(names: pl.Series) -> dict[str, str]:
    """Map the pseudonyms that older stores hold for the bots' addresses among these to logins."""
    return {_pseudonym(address): bot for address, bot in _addresses(names) if bot}


def _addresses(names: pl.Series) -> list[tuple[str, str | None]]:
    """Return each distinct e-mail address with its bot's login, which is None for a person."""
    addresses = names.filter(names.str.contains("@", literal=True)).unique().to_frame("address")
    return addresses.with_columns(bot=bot_login(pl.col("address"))).rows()


def standard_login(actor: pl.Expr) -> pl.Expr:
    """Return the login that forecasts see: one spelling for a bot, null for a deleted account."""
    return actor.map_batches(_standard_logins, return_dtype=pl.String, is_elementwise=True)


def _standard_logins(actors: pl.Series) -> pl.Series:
    # Nearly every login is ruled out by this one cheap test, and there may be millions.
    lower, listed = actors.str.to_lowercase(), [*_WELL_KNOWN.split(), *_by_address()]
    rows = (lower.str.contains("bot|[/@ ]") | lower.is_in(listed)).arg_true()
    names = pl.lit(actors.gather(rows))
    standard = pl.select(pl.coalesce(bot_login(names), names)).to_series()
    return actors.clone().scatter(rows, standard).set(lower == _DELETED_ACCOUNT, None)


@cache
def _by_address() -> dict[str, str]:
    """Map known addresses to their bots, also as the pseudonyms that older stores hold."""
    return _ADDRESSES | {_pseudonym(address): bot for address, bot in _ADDRESSES.items()}


def _pseudonym(address: str) -> str:
    return "user-" + hashlib.sha256(address.casefold().encode()).hexdigest()[:16]
