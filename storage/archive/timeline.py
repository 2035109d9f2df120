"""Timeline records (March 2012 to 2014), put into the envelope of the other eras."""

import hashlib
import re
from typing import Any

import msgspec

from storage.archive.records import (
    Account,
    Event,
    Organization,
    Payload,
    Repo,
    TimelineEvent,
)

_REPO_URL = re.compile(r"https?://github\.com/([\w.-]+/[\w.-]+)")
_EMAIL_FIELD = re.compile(rb'"email":"[^"]*"')


class Converted(Event, gc=False):
    """Keeps the original, whose repository and actor are described on every record."""

    original: TimelineEvent | None = None


def convert(record: TimelineEvent) -> Converted:
    """Return a Timeline record as an event with an id of its own."""
    payload = msgspec.json.decode(record.payload)
    payload = payload if isinstance(payload, dict) else {}
    return Converted(
        id=_identity(record, payload),
        type=record.type,
        created_at=record.created_at,
        actor=Account(login=record.actor),
        repo=Repo(record.repository.id, _full_name(record)),
        payload=readable_payload(payload),
        org=Organization() if record.repository.organization else None,
        original=record,
    )


def readable_payload(payload: dict[str, Any]) -> Payload:
    """Return the fields that have their usual shape, since an unknown type may use any other."""
    fields = {}
    for name in payload.keys() & Payload.__struct_fields__:
        try:
            fields[name] = getattr(msgspec.convert({name: payload[name]}, Payload), name)
        except msgspec.ValidationError:
            continue
    return Payload(**fields)


def repo_in_url(url: str | None) -> str | None:
    """Return the owner/name in a GitHub address, if there is one."""
    found = _REPO_URL.match(url or "")
    return found[1] if found else None


def _full_name(record: TimelineEvent) -> str | None:
    repository = record.repository
    owner = repository.owner or repository.organization
    if owner and repository.name:
        return f"{owner}/{repository.name}"
    # A fork's own address is that of the copy, not of the repository that was forked.
    own_url = None if record.type == "ForkEvent" else record.url
    return repo_in_url(repository.url) or repo_in_url(own_url)


def _identity(record: TimelineEvent, payload: dict[str, Any]) -> int:
    """Return a negative number, so never a real id, that is equal only for copies of one record.

    The archive has rewritten its e-mail addresses, so they are left out. In `shas` they have no
    key, and `head` says as much as the list does.
    """
    content = {name: value for name, value in payload.items() if name != "shas"}
    parts = (record.type, record.created_at, record.actor, record.url, record.repository.name)
    text = _EMAIL_FIELD.sub(b"", msgspec.json.encode((parts, content), order="sorted"))
    return -1 - (int.from_bytes(hashlib.blake2b(text, digest_size=8).digest()) >> 1)
