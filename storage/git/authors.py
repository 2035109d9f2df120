"""Names for the people and bots that sign commits. None holds an e-mail address."""

import re
import unicodedata
from collections import Counter
from typing import NamedTuple

import polars as pl

from storage.actors import bot_login, without_addresses

# Accounts that land other people's changes, and are not always marked as bots.
_MERGE_BOT = re.compile(
    r"^(bors|homu|zuul|jenkins)\b(?! [A-Z])|(?i:\b(ro)?bot$|merge ?bot|automerge)"
)
# GitHub is the committer of whatever is merged on its site, no matter who asked for it.
_WEB_COMMITTER = "noreply@github.com"
_LONGEST_NAME = 100


class Signature(NamedTuple):
    """An author or a committer, as a commit records them."""

    name: str
    address: str


def actors_of(signatures: list[Signature]) -> dict[Signature, str | None]:
    """Return the actor of each signature: `NAME[bot]`, a person's name, or None if there is none.

    People respell their names, so all signatures with one address get its most used name.
    """
    counts = Counter(signatures)
    usual: dict[str, str] = {}
    for signature, _ in counts.most_common():
        if "@" in signature.address and (name := _plain(signature.name)):
            usual.setdefault(signature.address.lower(), name)
    rows = [
        (*each, usual.get(each.address.lower()) or _plain(each.name) or each.address or None)
        for each in counts
    ]
    table = pl.DataFrame(rows, dict.fromkeys(["name", "address", "usual"], pl.String), orient="row")
    spellings = (pl.col("name"), pl.col("address"), pl.col("name").str.replace_all(" ", "-"))
    actors = table.select(
        pl.coalesce(*map(bot_login, spellings), without_addresses(table["usual"]))
    )
    return dict(zip(counts, actors.to_series(), strict=True))


def is_bot(actor: str | None) -> bool:
    """Return whether an actor is automation, which includes the accounts that merge for people."""
    return bool(actor and (actor.endswith("[bot]") or _MERGE_BOT.search(actor)))


def is_person(signature: Signature, actor: str | None) -> bool:
    """Return whether a signature is that of somebody, and not of a bot or of GitHub itself."""
    return bool(actor) and not is_bot(actor) and signature.address != _WEB_COMMITTER


def _plain(name: str) -> str:
    """Return a name without any address or control character. An `@login` keeps its letters."""
    words = (word.removeprefix("@") for word in unicodedata.normalize("NFKC", name).split())
    plain = " ".join(word for word in words if "@" not in word)
    return "".join(filter(str.isprintable, plain))[:_LONGEST_NAME]
