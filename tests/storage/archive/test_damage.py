import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from storage.archive import stream
from storage.errors import InputError
from tests.storage.archive.samples import line, read, record, write

quick = settings(max_examples=80, derandomize=True, deadline=None, database=None)

# Text that looks like the structure around it.
AWKWARD = st.lists(
    st.sampled_from(['{"id":"7",', "}{", "}", "{", '"', "\\", "\u2028", "\n", "\0", "é", ":"]),
    max_size=6,
).map("".join)


def awkward_record(number, text):
    inner = {"id": 5, "type": "User", "created_at": "2020-01-01T00:00:00Z", "body": text}
    return line(record(number, payload={"commits": [inner, inner], "description": text}))


def event_ids(folder, content, block_bytes):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stream, "BLOCK_BYTES", block_bytes)
        patch.setattr(stream, "HEAD_BYTES", 16)
        records = stream.Records(write(folder / "x.json.gz", content), "x")
        return [event.id for events in records for event in events], records.unreadable


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("damage")


BLOCKS = st.sampled_from([7, 64, 500, 2**20])
SEPARATORS = st.sampled_from([b"\n", b"", b"\r\n", b"\0" * 40, b"\n\n", b" "])


@quick
@given(st.lists(st.tuples(AWKWARD, SEPARATORS), max_size=8), BLOCKS)
def test_whole_records_survive_any_separator(folder, parts, block_bytes):
    content = b"".join(awkward_record(n, text) + end for n, (text, end) in enumerate(parts))
    assert event_ids(folder, content, block_bytes) == (list(range(len(parts))), 0)


@quick
@given(st.data(), st.lists(st.tuples(AWKWARD, SEPARATORS), min_size=3, max_size=3), BLOCKS)
def test_a_record_cut_anywhere_costs_only_itself(folder, data, parts, block_bytes):
    records = [awkward_record(n, text) for n, (text, _) in enumerate(parts)]
    victim = data.draw(st.integers(1, 2))
    records[victim] = records[victim][: data.draw(st.integers(1, len(records[victim]) - 1))]
    content = b"".join(each + end for each, (_, end) in zip(records, parts, strict=True))
    assert event_ids(folder, content, block_bytes) == ([0, 3 - victim], 1)


@quick
@given(st.data(), st.binary(min_size=1, max_size=6))
def test_random_bytes_in_a_record_leave_its_neighbours_alone(folder, data, noise):
    victim = awkward_record(20, "text")
    at = data.draw(st.integers(0, len(victim) - 1))
    damaged = victim[:at] + noise + victim[at + len(noise) :]
    content = b"\n".join([line(record(1000)), damaged, line(record(2000))])
    batch = read(write(folder / "2023-03-01-12.json.gz", content))
    ids = batch.events["event_id"].to_list()
    assert (ids[0], ids[-1]) == (1000, 2000)
    assert len(ids) == 3 or (len(ids) == 2 and batch.skipped)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["id", "repo", "base", "user", "merged"]), inner, max_size=2
        )
    ),
    max_leaves=4,
)


@quick
@given(st.sampled_from(["action", "description", "pull_request", "forkee", "comment"]), JSON)
def test_an_odd_payload_costs_no_event(folder, field, value):
    odd = record(1, type="FutureEvent", payload={field: value, "ref_type": "tag"})
    batch = read(write(folder / "x.json.gz", [odd]))
    assert batch.events.select("event_id", "ref_type").rows() == [(1, "tag")]


@pytest.mark.parametrize("bad", [b"\xff\xfe", b"\\ud800", b"\\u0000", b"\x07"])
def test_bad_text_costs_no_event(tmp_path, bad):
    created = line(record(1, type="CreateEvent", payload={"description": "a#b", "body": "#"}))
    batch = read(write(tmp_path / "x.json.gz", created.replace(b"#", bad)))
    assert (batch.events.height, batch.skipped) == (1, 0)
    assert batch.repo_facts["description"].drop_nulls().item().endswith("b")


def test_deep_nesting_and_huge_numbers_are_counted(tmp_path):
    deep = b'{"id":"2","payload":' + b"[" * 200_000
    content = b"\n".join([line(record(1)), deep, line(record(3, id="9" * 5000)), line(record(4))])
    batch = read(write(tmp_path / "x.json.gz", content))
    assert (batch.events["event_id"].to_list(), batch.skipped) == ([1, 4], 2)


@quick
@given(st.data())
def test_a_gzip_cut_anywhere_is_refused(folder, data):
    packed = gzip.compress(b"\n".join(line(record(n)) for n in range(50)))
    (folder / "cut.json.gz").write_bytes(packed[: data.draw(st.integers(0, len(packed) - 1))])
    with pytest.raises(InputError, match=r"cut\.json\.gz"):
        read(folder / "cut.json.gz")


@pytest.mark.parametrize(("at", "bits"), [(10, 0b110), (60, 1)], ids=["block type", "content"])
def test_flipped_bits_in_a_gzip_are_refused(tmp_path, at, bits):
    packed = bytearray(gzip.compress(line(record(1)), compresslevel=0))
    packed[at] ^= bits
    (tmp_path / "x.json.gz").write_bytes(packed)
    with pytest.raises(InputError, match="damaged gzip"):
        read(tmp_path / "x.json.gz")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"<!DOCTYPE html><title>Bad gateway</title>", "error page"),
        (json.dumps({"message": "API rate limit exceeded"}).encode(), "no readable event"),
        (line(record(1)) + b"\nx" * 20_000, "more than 10,000 unreadable"),
        (b'{"id":"' + b"a" * 33 * 2**20, "record over the limit of 32 MB"),
    ],
    ids=["html", "json", "junk", "long"],
)
def test_what_is_no_archive_is_refused(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read(write(tmp_path / "2023-03-01-12.json.gz", content))


@pytest.mark.parametrize(("limit", "start"), [("MAX_FILE_BYTES", b""), ("MAX_PAGES_BYTES", b"[")])
def test_a_file_past_its_limit_is_refused(tmp_path, monkeypatch, limit, start):
    monkeypatch.setattr(stream, limit, 2**20)
    with pytest.raises(InputError, match="limit of 1 MB"):
        read(write(tmp_path / "x.json.gz", start + (line(record(1)) + b"\n") * 10_000))
