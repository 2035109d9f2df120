"""Whatever is done to a file, a reader gives a result or a message, never a crash."""

import io

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from storage.errors import InputError
from storage.tables.counts import read_counts
from storage.tables.events import read_events
from storage.tables.profiles import read_profiles
from storage.tables.repos import read_repo_list

TABLE = pl.DataFrame(
    {
        "repo": ["a/b", "c/d"],
        "event": ["PushEvent", "PullRequestEvent"],
        "created_at": ["2024-01-02T03:04:05Z", "13/01/2024 3:00 PM"],
        "payload": ["{}", '{"action":"closed"}'],
        "stars": [1, 2000],
        "language": ["R", None],
    }
)
TABLE.write_parquet(parquet := io.BytesIO())
FILES = [TABLE.write_csv().encode(), TABLE.write_ndjson().encode(), parquet.getvalue()]
READERS = [lambda path: list(read_events(path).events), read_counts, read_profiles, read_repo_list]
SPLICE = st.tuples(
    st.floats(0, 1),
    st.sampled_from([0, 1, 5, 40, 9999]),
    st.sampled_from([b"", b'"', b"\n", b",", b"\0", b"\xff", b"{", b"9" * 30, b"\\ud800", b"\r"]),
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.sampled_from(FILES), st.lists(SPLICE, min_size=1, max_size=2))
def test_damage_never_crashes_a_reader(tmp_path_factory, content, splices):
    for share, cut, inserted in splices:
        at = int(share * len(content))
        content = content[:at] + inserted + content[at + cut :]
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_bytes(content)
    for read in READERS:
        try:
            read(path)
        except InputError as error:
            assert str(path) in str(error)
