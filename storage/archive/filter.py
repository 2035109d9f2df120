"""The repositories that a backfill keeps."""

import json
from dataclasses import dataclass

import polars as pl


@dataclass(frozen=True)
class Filter:
    """Lower-case names and owners; with neither, everything is kept.

    `ids` are those seen under the names in `repos`, which are kept after a rename too.
    """

    repos: frozenset[str] = frozenset()
    owners: frozenset[str] = frozenset()
    ids: frozenset[int] = frozenset()

    @property
    def keeps_all(self) -> bool:
        """Whether it names nothing, and so keeps every repository."""
        return not (self.repos or self.owners)

    def includes(self, other: "Filter") -> bool:
        """Return whether it keeps everything that the other filter does."""
        if self.keeps_all or other.keeps_all:
            return self.keeps_all
        return other.owners <= self.owners and all(
            repo.partition("/")[0] in self.owners for repo in other.repos - self.repos
        )

    def __or__(self, other: "Filter") -> "Filter":
        if self.keeps_all or other.keeps_all:
            return EVERYTHING
        return Filter(self.repos | other.repos, self.owners | other.owners, self.ids | other.ids)

    def apply(self, events: pl.DataFrame, facts: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        """Return the events and the facts of the repositories that it keeps."""
        if self.keeps_all:
            return events, facts
        name = pl.col("repo").str.to_lowercase()
        owner = name.str.split("/").list.first()
        named = name.is_in(list(self.repos)) | owner.is_in(list(self.owners))
        ids = self.ids | set(events.filter(named)["repo_id"].drop_nulls())
        kept = named | pl.col("repo_id").is_in(list(ids))
        return events.filter(kept), facts.filter(kept)

    def scope(self) -> pl.DataFrame:
        """Return what it keeps as the rows of a coverage table, without types or times."""
        rows = [
            *((repo_id, None, None) for repo_id in sorted(self.ids)),
            *((None, repo, None) for repo in sorted(self.repos)),
            *((None, None, owner) for owner in sorted(self.owners)),
        ]
        schema = {"repo_id": pl.Int64, "repo": pl.String, "owner": pl.String}
        return pl.DataFrame(rows or [(None, None, None)], schema=schema, orient="row")

    def to_note(self) -> str:
        """Return it as text, to be stored with each hour that it filtered."""
        parts = {"repos": sorted(self.repos), "owners": sorted(self.owners)}
        return "" if self.keeps_all else json.dumps(parts)

    @classmethod
    def from_note(cls, note: str | None) -> "Filter":
        """Return the filter that `to_note` wrote."""
        parts = json.loads(note or "{}")
        return cls(frozenset(parts.get("repos", ())), frozenset(parts.get("owners", ())))


EVERYTHING = Filter()
