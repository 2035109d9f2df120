"""A clone's commits and tags, as the store's events and coverage."""

import hashlib
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from storage.git.command import read
from storage.git.commits import credit, list_commits, parse_second
from storage.schema import COVERAGE, EVENTS, TIME

REMOTE_HEAD = "refs/remotes/origin/HEAD"
_USUAL_BRANCHES = (REMOTE_HEAD, "refs/remotes/origin/main", "refs/remotes/origin/master")

_DAY_IN_SECONDS = 86400
_YEAR_IN_SECONDS = 365 * _DAY_IN_SECONDS
# Older dates come from clocks that were never set.
_EARLIEST = int(datetime(1985, 1, 1, tzinfo=UTC).timestamp())


@dataclass(frozen=True)
class Refs:
    """Where a clone's default branch points, and when its tags were made."""

    branch: str
    tip: str
    tag_times: list[int]

    @property
    def tags_digest(self) -> str:
        """A short text that changes when the tags' times do."""
        return hashlib.blake2b(str(self.tag_times).encode(), digest_size=6).hexdigest()


@dataclass(frozen=True)
class Pushes:
    """The commits that landed on the default branch."""

    table: pl.DataFrame  # commit, second (null where impossible), actor; newest first
    is_shallow: bool

    @property
    def observed_from(self) -> datetime | None:
        """Where coverage starts, or None if no commit has a possible date.

        A whole history also shows that nothing came before it. That is stated from the start of
        the year before, which many repositories share and the store therefore keeps once.
        """
        seconds = self.table["second"].drop_nulls().to_list()
        if not seconds:
            return None
        if self.is_shallow:
            return datetime.fromtimestamp(seconds[-1], UTC)
        return datetime(datetime.fromtimestamp(min(seconds), UTC).year - 1, 1, 1, tzinfo=UTC)

    def events(self, repo: str, after: str | None = None) -> pl.DataFrame:
        """Return the pushes that follow the commit `after`, or all if the branch has lost it.

        Commits of one second come from a rebase and were pushed together, so they are one push.
        """
        new = self.table.slice(0, self.table["commit"].index_of(after))
        people_first = new.sort(pl.col("actor").str.ends_with("[bot]"), maintain_order=True)
        return _events(people_first, repo, type="PushEvent")


def read_refs(git_dir: Path) -> Refs | None:
    """Return a clone's default branch and tags, or None if it has no branch."""
    fields = "--format=%(refname) %(objectname) %(creatordate:unix) %(HEAD)"
    listing = read(git_dir, "for-each-ref", fields, "refs/heads", "refs/remotes", "refs/tags")
    tips, tag_times, checked_out = {}, set(), ""
    for line in listing.split("\n")[:-1]:
        name, target, time, star = line.split(" ", 3)
        if name.startswith("refs/tags/"):
            tag_times.add(parse_second(time))
        else:
            tips[name] = target
            checked_out = name if star == "*" else checked_out
    upstream = checked_out.replace("refs/heads/", "refs/remotes/origin/", 1)
    choices = (
        *_USUAL_BRANCHES,
        upstream,
        checked_out,
        "refs/heads/main",
        "refs/heads/master",
        *tips,
    )
    branch = next((name for name in choices if name in tips), None)
    return Refs(branch, tips[branch], sorted(tag_times)) if branch else None


def read_pushes(git_dir: Path, tip: str, now: datetime) -> Pushes:
    """Return the first-parent commits from `tip` back, each at its committer date."""
    commits = list_commits(git_dir, "--first-parent", [tip])
    table = pl.DataFrame(
        {
            "commit": [commit.id for commit in commits],
            "committed": [commit.committed for commit in commits],
            "authored": [commit.authored for commit in commits],
            "actor": pl.Series(credit(git_dir, commits), dtype=pl.String),
        }
    )
    dates = [pl.when(_is_possible(pl.col(c), now)).then(c) for c in ("committed", "authored")]
    second = pl.coalesce(dates)
    # Rebases disorder dates by months. A commit a year out of line was made on a wrong clock.
    newer, older = (second.rolling_median(3).shift(n) for n in (1, -3))
    is_stray = (second > newer + _YEAR_IN_SECONDS) | (second < older - _YEAR_IN_SECONDS)
    boundary = git_dir / "shallow"
    return Pushes(
        table.select("commit", "actor", second=pl.when(~is_stray.fill_null(False)).then(second)),
        is_shallow=boundary.exists() and commits[-1].id in boundary.read_text("ascii", "replace"),
    )


def tag_events(refs: Refs, repo: str, now: datetime) -> pl.DataFrame:
    """Return a `CreateEvent` for each second in which a tag was made."""
    tags = pl.DataFrame({"second": refs.tag_times}, {"second": pl.Int64})
    possible = tags.filter(_is_possible(pl.col("second"), now))
    return _events(possible, repo, type="CreateEvent", ref_type="tag")


def coverage_of(periods: list[tuple[str, datetime, datetime, bool]]) -> pl.DataFrame:
    """Return coverage from (repo, start, end, is_shallow). A shallow clone lacks some tags."""
    rows = [
        {"repo": repo, "type": name, "start": start, "end": end}
        for repo, start, end, is_shallow in periods
        for name in (["PushEvent"] if is_shallow else ["PushEvent", "CreateEvent"])
    ]
    return pl.DataFrame(rows, COVERAGE)


def _events(rows: pl.DataFrame, repo: str, **constants: str) -> pl.DataFrame:
    # The second is the id, so a commit counts once even after a rewrite has changed its hash.
    return (
        rows.drop_nulls("second")
        .unique("second", keep="first", maintain_order=True)
        .with_columns(
            event_id="second",
            created_at=(pl.col("second") * 1_000_000).cast(TIME),
            repo=pl.lit(repo),
            **{name: pl.lit(text) for name, text in constants.items()},
        )
        .match_to_schema(EVENTS, missing_columns="insert", extra_columns="ignore")
    )


def _is_possible(second: pl.Expr, now: datetime) -> pl.Expr:
    """A day's grace keeps commits from a clock that runs fast, or is set to the wrong zone."""
    return second.is_between(_EARLIEST, int(now.timestamp()) + _DAY_IN_SECONDS)
