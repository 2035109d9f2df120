"""Wrote `workspace/` and `expected/` beside this file, from made-up data.

It runs only on the first release (commit b460207), with that checkout on PYTHONPATH:

    python write.py FOLDER
"""

import shutil
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from flows.cli.main import run
from storage.archive.reader import read_archive
from storage.cohort import Cohort, save_cohort
from storage.store.store import Store
from storage.tables.events import read_events
from storage.tables.profiles import read_profiles
from storage.workspace import Workspace
from tests.storage.archive.samples import record, write
from tests.storage.github.fetching import Fetcher
from tests.storage.github.server import GitHub
from tests.storage.github.world import busy_repo

START, END = datetime(2026, 5, 1, tzinfo=UTC), datetime(2026, 6, 17, tzinfo=UTC)
KINDS = [
    ("PushEvent", None, "ada"),
    ("PushEvent", None, "49699333+dependabot[bot]@users.noreply.github.com"),
    ("PushEvent", None, "app/dependabot"),
    ("IssuesEvent", "opened", "ghost"),
    ("IssuesEvent", "labeled", "ada"),
    ("WatchEvent", "started", "grace"),
    ("WatchEvent", "deleted", "grace"),
]


def fill(workspace, scratch):
    store = Store(workspace)
    rows = [
        (f"made/up{n % 3}", *KINDS[n % 7], START + timedelta(hours=3 * n)) for n in range(47 * 8)
    ]
    columns = ["repo", "type", "action", "actor", "created_at"]
    pl.DataFrame(rows, columns, orient="row").write_csv(scratch / "events.csv")
    (scratch / "users.csv").write_text("login,followers,country\nada,12,NZ\n")
    (scratch / "repos.csv").write_text("repo,description,language\nmade/up0,Made up,R\n")
    for name in ("events.csv", "users.csv", "repos.csv"):
        path = scratch / name
        batch = (
            read_events(path) if name == "events.csv" else read_profiles(path, observed_at=START)
        )
        batch.source = f"/data/{name}"
        store.add(batch)
    records = [record(n, at=START + timedelta(minutes=n)) for n in range(5)]
    store.add(read_archive(write(scratch / "2026-05-01-0.json.gz", records)))
    with GitHub() as github:
        github.host(busy_repo("made/fetched", events=40, days=40))
        Fetcher(github, workspace)("made/fetched", since="2026-05-01", save_as="fetched")
    save_cohort(workspace, "tables", ["made/up0", "made/up1", "made/up2"])

    options = "--cohort tables --sample 2 --seed 1 --model replay --paths 2 --origin 2026-06-10"
    assert run(["simulate", "--workspace", str(workspace.root), *options.split()]) == 0


with TemporaryDirectory() as folder:
    out, workspace = Path(sys.argv[1]), Workspace(Path(folder, "workspace"))
    fill(workspace, Path(folder))
    for name in ("store", "cohorts", "forecasts"):
        skipped = shutil.ignore_patterns("*.lock")
        shutil.copytree(workspace.root / name, out / "workspace" / name, ignore=skipped)
    store = Store(workspace)
    store.export(Cohort(), out / "expected" / "export.parquet")
    history = store.select(Cohort(), END)
    for name in ("repos", "coverage", "users"):
        getattr(history, name).write_parquet(out / "expected" / f"{name}.parquet")
