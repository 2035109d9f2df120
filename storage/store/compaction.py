"""Merges small files, drops the rows of replaced sources, and deletes files that are spare."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import polars as pl

from storage.store import catalog, parts
from storage.store.catalog import Entry
from storage.store.damage import explaining_damage, refuse_damage
from storage.store.faults import alone_with_files, keeping_files, taking_turns
from storage.store.inspection import UNFINISHED, inspect, refuse_strays, set_aside
from storage.store.parts import Part


def compact(root: Path) -> None:
    """Merge the files that are worth it, and delete those that are shown to be spare."""
    if not (root / catalog.FILE).exists():
        return
    with taking_turns(root, "compaction"), explaining_damage(root):
        _unlist_mended(root)
        _sweep(root)
        with catalog.reading(root) as db:
            replaced, listed = catalog.entries(db, "replaced"), catalog.parts(db)
        folders = defaultdict(list)
        for part in listed:
            folders[PurePosixPath(part.path).parent].append(part)
        for members in folders.values():
            if loose := _loose(root, members, replaced):
                _rewrite(root, loose, [entry.id for entry in replaced])
        # While a replaced batch's files are on disk, its entry is what shows them to be spare.
        if _sweep(root) and replaced:
            with catalog.changing(root) as db:
                db.executemany("DELETE FROM batches WHERE number = ?", [e[:1] for e in replaced])
                db.execute("DELETE FROM subjects WHERE digest NOT IN (SELECT subjects FROM spans)")


def _unlist_mended(root: Path) -> None:
    with keeping_files(root):
        findings = inspect(root)
    refuse_strays(root, findings)
    refuse_damage(root, findings.damaged, "What was added is stored. ")
    for part in findings.damaged:
        set_aside(root, root / part.path)
    if findings.damaged:
        with catalog.changing(root) as db:
            catalog.unlist_parts(db, findings.damaged)


def _loose(root: Path, members: list[Part], replaced: list[Entry]) -> list[Part]:
    """Return the files of a folder that are worth rewriting."""
    stale = [part for part in members if _holds_any(root, part, replaced)]
    small = [p for p in members if not p.packed or p.rows < parts.SLICE_ROWS // 2]
    if not stale and len(small) == 1 and (small[0].packed or small[0].rows < 10_000):
        return []
    return list(dict.fromkeys(stale + small))


def _holds_any(root: Path, part: Part, batches: list[Entry]) -> bool:
    ids = [
        entry.id
        for entry in batches
        if part.table != "events" or entry.overlaps(part.first, part.last)
    ]
    if not ids:
        return False
    rows = parts.scan(root, part.table, [part]).select("batch").filter(pl.col("batch").is_in(ids))
    return not rows.head(1).collect().is_empty()


def _rewrite(root: Path, old: list[Part], dropped: list[int]) -> None:
    table = old[0].table
    new: list[Part] = []
    try:
        for piece in _pieces(root, old):
            rows = piece.filter(~pl.col("batch").is_in(dropped)).collect()
            # A repository's rows then lie together, which packs well and lets a reader skip.
            if table == "events":
                rows = rows.sort("repo_id", "repo" if rows["repo_id"].has_nulls() else "created_at")
            new += parts.write(root, table, rows, packed=True)
    except BaseException:
        for part in new:
            (root / part.path).unlink()
        raise
    with catalog.changing(root) as db:
        catalog.unlist_parts(db, old)
        catalog.list_parts(db, new)
    if sum(part.rows for part in old) > parts.SLICE_ROWS:
        _sweep(root)  # so that no more than a month is ever on disk twice


def _pieces(root: Path, old: list[Part]) -> Iterator[pl.LazyFrame]:
    table = old[0].table
    if table == "events":
        for start, end in parts.slices(old):
            yield parts.scan_between(root, old, start, end)
        return
    group: list[Part] = []
    rows = 0
    for part in old:
        group.append(part)
        rows += part.rows
        if rows >= parts.SLICE_ROWS // 2 or part is old[-1]:
            yield parts.scan(root, table, group)
            group, rows = [], 0


def _sweep(root: Path) -> bool:
    """Delete the spare files, and return True, unless others are reading or writing."""
    with alone_with_files(root) as alone:
        if alone:
            for path in [*inspect(root).spare, *root.glob(f"{UNFINISHED}/[0-9]*")]:
                path.unlink()
        return alone
