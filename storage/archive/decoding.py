"""Bytes to events: a whole block at once where it is sound, record by record where it is not."""

import json
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from storage.archive import timeline
from storage.archive.records import Event, TimelineEvent

# Lax, because ids are strings of digits.
_EVENT = msgspec.json.Decoder(Event, strict=False)
_TIMELINE = msgspec.json.Decoder(TimelineEvent, strict=False)
_FORGIVING = json.JSONDecoder(strict=False)
_UNREADABLE = (ValueError, msgspec.DecodeError, RecursionError)

# In valid JSON an inner object follows a colon, a comma or a bracket, and a quote inside a string
# is escaped. So this matches only where a new record begins.
RECORD_START = re.compile(rb'(?<=[^:,\[\s])\s*(?=\{"\w+":)')
_LINE = re.compile(rb"[^\n\0]+")
_REVERSED_TOKEN = re.compile(r'"(?:[^"]++|"(?=\\))*+"|[{}]')
_BETWEEN_ITEMS = re.compile(r"[\s,\[\]]*")
_API_RECORD = re.compile(r'\{\s*"id"\s*:\s*"\d+"\s*,\s*"type"')


def decode_sound(block: bytes | memoryview) -> list[Event] | None:
    """Return the block's events, or None if any record needs `decode_each`."""
    try:
        return _EVENT.decode_lines(block)
    except _UNREADABLE:
        return None


def decode_each(block: bytes | memoryview) -> Iterator[Event | None]:
    """Yield each record of the block, with None for one that cannot be read."""
    for match in _LINE.finditer(block):
        line = match[0].strip()
        if event := _decode(line):
            yield event
        else:
            for piece in filter(None, RECORD_START.split(line)):
                yield from _salvage(piece)


def decode_pages(text: str) -> Iterator[Event | None]:
    """Yield each record of arrays or indented objects, as the API, `gh api` and `jq` print them."""
    return (_from_value(value) for value in page_values(text))


def page_values(text: str) -> Iterator[Any]:
    """Yield the JSON values of saved pages, with None for each stretch that cannot be read."""
    position = 0
    while (gap := _BETWEEN_ITEMS.match(text, position)) and gap.end() < len(text):
        try:
            value, position = _FORGIVING.raw_decode(text, gap.end())
        except _UNREADABLE:
            following = _API_RECORD.search(text, gap.end() + 1)
            value, position = None, following.start() if following else len(text)
        yield value


def _decode(record: bytes) -> Event | None:
    try:
        return _EVENT.decode(record)
    except _UNREADABLE:
        pass
    try:
        old = _TIMELINE.decode(record)
        is_event = old.type.endswith("Event") and (old.url or old.repository.name)
        return timeline.convert(old) if is_event else None
    except _UNREADABLE:
        return None


def _salvage(piece: bytes) -> Iterator[Event | None]:
    """Yield any whole record at either end of a damaged piece, and one None for the rest."""
    text = piece.decode(errors="replace")
    first, length = _leading_event(text)
    if first:
        yield first
    if rest := text[length:].strip():
        yield None
        start = _last_object(rest)
        if start and (last := _leading_event(rest[start:])[0]):
            yield last


def _leading_event(text: str) -> tuple[Event | None, int]:
    try:
        value, length = _FORGIVING.raw_decode(text)
    except _UNREADABLE:
        return None, 0
    event = _from_value(value)
    return event, length if event else 0


def _last_object(text: str) -> int | None:
    """Return where the text's last object begins, reading backwards to pass over any damage."""
    depth = 0
    if text.endswith("}"):
        for token in _REVERSED_TOKEN.finditer(text[::-1]):
            depth += {"}": 1, "{": -1}.get(token[0], 0)
            if depth == 0:
                return len(text) - token.end()
    return None


def _from_value(value: Any) -> Event | None:
    """Return a JSON value as an event, despite bad text, null parts or an odd payload."""
    if not isinstance(value, dict) or not str(value.get("type")).endswith("Event"):
        return None
    try:
        present = {name: part for name, part in value.items() if part is not None}
        record = json.dumps(present, ensure_ascii=False).encode(errors="replace")
        if event := _decode(record):
            return event
        envelope = json.loads(record)
        payload = envelope.pop("payload", None)
        event = msgspec.convert(envelope, Event, strict=False)
    except _UNREADABLE:
        return None
    if isinstance(payload, dict):
        event.payload = timeline.readable_payload(payload)
    return event
