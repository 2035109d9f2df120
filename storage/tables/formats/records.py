"""JSON Lines and JSON arrays. A nested key is a column: `repo.name`."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import IO, Any

import msgspec
import polars as pl

from storage.errors import InputError
from storage.tables.formats.blocks import LONGEST_RECORD, read_blocks
from storage.tables.layout import Layout, Piece, column_key

Record = dict[str, Any]

_RECORD = msgspec.json.Decoder(Record)
_NOT_DATA = re.compile(r"^[ \t]*(?:```|//).*", re.MULTILINE)
_ENVELOPES = ("data", "items")  # as ClickHouse and GitHub's search wrap their rows


def read_records(path: Path, stream: IO[str], layout: Layout) -> Iterator[Piece]:
    """Yield the pieces of a file of JSON records."""
    keys = [key for field in layout.fields for key in layout.keys(field)]
    checked = False
    for unit, places, records in _decode(path, stream):
        columns = dict(_flatten(records, "", keys))
        if not checked:
            unwanted = [name for name in chain(*records[:1]) if not layout.find([name])]
            layout.require(path, [*columns, *unwanted])
            checked = True
        # BigQuery leaves null keys out, so each block has the columns that it has.
        names = layout.find(columns)
        series = [columns[name].alias(field) for field, name in names.items()]
        yield Piece(
            path, pl.DataFrame([pl.Series("place", places, pl.Int64), *series]), names, unit
        )


def _decode(path: Path, stream: IO[str]) -> Iterator[tuple[str, list[int], list[Record]]]:
    blocks = read_blocks(path, stream)
    first = next(blocks)
    if _is_document(first):
        records = _decode_document(path, first, blocks)
        yield "record", list(range(1, len(records) + 1)), records
        return
    done = 0
    for block in chain([first], blocks):
        places, records = [], []
        lines = block.removesuffix("\n").split("\n")
        for place, line in enumerate(lines, start=done + 1):
            line = line.strip()
            if line.startswith("{") or (line and not _NOT_DATA.match(line)):
                records.append(_decode_line(path, place, line))
                places.append(place)
        done += len(lines)
        yield "line", places, records


def _decode_line(path: Path, place: int, line: str) -> Record:
    try:
        try:
            return _RECORD.decode(line)
        except msgspec.DecodeError:
            # Python's json module writes a missing number as NaN, which only it reads.
            return msgspec.convert(json.loads(line), Record)
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", error)
        raise InputError(
            f"{path}, line {place} is not a JSON object ({reason}). Mend or remove it."
        ) from error


def _is_document(block: str) -> bool:
    opening = _NOT_DATA.sub("", block[:4096]).lstrip().partition("\n")[0].strip()
    wrapped = any(f'"{name}":[' in opening[:200].replace(" ", "") for name in _ENVELOPES)
    return opening.startswith("[") or opening == "{" or wrapped


def _decode_document(path: Path, text: str, blocks: Iterator[str]) -> list[Record]:
    for block in blocks:
        text += block
        if len(text) > LONGEST_RECORD:
            raise InputError(
                f"{path} is one JSON value of over {LONGEST_RECORD >> 20} MB. "
                "Save it as JSON Lines, for instance with: jq -c '.[]'"
            )
    try:
        value = json.loads(_NOT_DATA.sub("", text))
        if isinstance(value, dict):
            value = next((value[name] for name in _ENVELOPES if name in value), [value])
        return msgspec.convert(value, list[Record])
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path} is not a JSON list of objects ({error}). Save it with one object a line."
        ) from error


def _flatten(
    records: list[Record], prefix: str, keys: list[str], depth: int = 3
) -> Iterator[tuple[str, pl.Series]]:
    """Return the wanted keys as columns of text, without visiting the other branches."""
    for name in sorted(set().union(*records)):
        key = column_key(prefix + name)
        if not any(wanted.startswith(key) for wanted in keys):
            continue
        values = [record.get(name) for record in records]
        kinds = set(map(type, values))
        if dict in kinds and depth > 1:
            nested = [value if type(value) is dict else {} for value in values]
            yield from _flatten(nested, f"{prefix}{name}.", keys, depth - 1)
        if key in keys and (kinds - {dict, list, type(None)} or kinds == {type(None)}):
            if kinds - {str, type(None)}:
                values = [
                    None if value is None or type(value) in (dict, list) else str(value)
                    for value in values
                ]
            yield prefix + name, pl.Series(values, dtype=pl.String)
