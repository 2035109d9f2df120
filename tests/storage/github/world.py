"""What the stand-in API serves: repositories built from a table of events, in GitHub's shapes."""

import itertools
import random
import zlib
from collections import Counter
from datetime import UTC, datetime, timedelta

import polars as pl

NOW = datetime(2026, 6, 17, 12, tzinfo=UTC)  # a Wednesday
COLUMNS = ["type", "action", "actor", "created_at"]
ACTIVITY = {"PushEvent": "push", "CreateEvent": "branch_creation", "DeleteEvent": "branch_deletion"}

_ids = itertools.count(1000)


def ago(days=0, **more):
    return NOW - timedelta(days=days, **more)


def account(login, kind="User"):
    return login and {"login": login, "id": zlib.crc32(login.encode()), "type": kind}


class Repo:
    def __init__(self, name, created_at=None, events=(), **profile):
        self.id = next(_ids)
        self.name = name
        self.created_at = created_at or ago(2000)
        self.overrides = profile
        self.issues, self.comments, self.review_comments = [], [], []
        self.forks, self.activity, self.commits, self.stars = [], [], [], []
        self.events = []
        self.refusals = {}  # a list's path, and the status that it answers with
        self._open = {"IssuesEvent": [], "PullRequestEvent": []}
        for event in sorted(events, key=lambda event: (event[3], event[1] != "opened")):
            self.add(*event)

    def add(self, type_, action, actor, at):
        entry = {"id": next(_ids), "created_at": at, "updated_at": at, "user": account(actor)}
        if type_ == "WatchEvent":
            self.stars.append(at)
            return entry
        self.events.append((type_, action, actor, at))
        if type_ in self._open:
            return self._add_to_issues(type_, action, entry)
        if type_ == "ForkEvent":
            self.forks.append({"id": entry["id"], "created_at": at, "owner": entry["user"]})
        elif type_ in ACTIVITY:
            kind = {"activity_type": ACTIVITY[type_], "ref": "refs/heads/topic"}
            self.activity.append(
                {"id": entry["id"], "timestamp": at, "actor": entry["user"]} | kind
            )
        else:
            (self.comments if type_ == "IssueCommentEvent" else self.review_comments).append(entry)
            for issue in self.issues[-1:]:
                issue["updated_at"] = max(issue["updated_at"], at)
        return entry

    def _add_to_issues(self, type_, action, entry):
        at, is_pull = entry["created_at"], type_ == "PullRequestEvent"
        if action == "opened" or not self._open[type_]:
            issue = entry | {"number": len(self.issues) + 1, "closed_at": None}
            issue |= {"pull_request": {"merged_at": None}} if is_pull else {}
            if action != "opened":
                issue["created_at"] = self.created_at
            self.issues.append(issue)
            self._open[type_].append(issue)
        if action != "opened":
            issue = self._open[type_].pop()
            issue.update(closed_at=at, updated_at=at, closed_by=entry["user"])
            if action == "merged":
                issue["pull_request"]["merged_at"] = at
        return issue

    def commit(self, actor, at):
        signed = {"committer": {"date": at}, "author": {"date": at}}
        self.commits.append({"at": at, "commit": signed, "author": account(actor)})
        return signed

    def profile(self):
        pushes = [entry["timestamp"] for entry in self.activity]
        pushes += [commit["at"] for commit in self.commits]
        return {
            "id": self.id,
            "full_name": self.name,
            "owner": account(self.name.partition("/")[0], "Organization"),
            "created_at": self.created_at,
            "updated_at": max([self.created_at, *self.stars]),
            "pushed_at": max([self.created_at, *pushes]),
            "description": f"About {self.name}",
            "language": "Python",
            "default_branch": "main",
            "fork": False,
            "archived": False,
            "stargazers_count": len(self.stars),
            "forks_count": len(self.forks),
            "open_issues_count": sum(map(len, self._open.values())),
        } | self.overrides

    def standing(self):
        profile = self.profile()
        return {
            "databaseId": self.id,
            "nameWithOwner": self.name,
            "isArchived": profile["archived"],
            "stargazerCount": profile["stargazers_count"],
            "issues": {"totalCount": len(self._open["IssuesEvent"])},
        }

    def star_weeks(self, now):
        stars = Counter(at.date() for at in self.stars)
        sunday = now.replace(hour=0, minute=0, second=0) - timedelta(now.isoweekday() % 7)
        while sunday + timedelta(7) > self.created_at:
            days = [stars[(sunday + timedelta(n)).date()] for n in range(7)]
            yield {"week": int(sunday.timestamp()), "total": sum(days), "days": days}
            sunday -= timedelta(7)


KINDS = [
    ("IssuesEvent", "opened"),
    ("IssuesEvent", "closed"),
    ("PullRequestEvent", "opened"),
    ("PullRequestEvent", "merged"),
    ("PullRequestEvent", "closed"),
    ("IssueCommentEvent", "created"),
    ("PullRequestReviewCommentEvent", "created"),
    ("ForkEvent", None),
    ("WatchEvent", "started"),
    *[(type_, None) for type_ in ACTIVITY],
]


def busy_repo(name, events=300, days=900, seed=0, **profile):
    """Random events of every type, over more than the default two years."""
    draw = random.Random(seed)
    rows = [
        (
            *draw.choice(KINDS),
            f"user{draw.randrange(40)}",
            ago(1, seconds=draw.randrange(days * 86400)),
        )
        for _ in range(events)
    ]
    repo = Repo(name, events=rows, **profile)
    repo.add("PushEvent", None, "founder", repo.created_at)
    return repo


def replayed(table, name):
    rows = table.filter(pl.col("repo") == name)
    start = rows["created_at"].min().astimezone(UTC) - timedelta(days=1)
    return Repo(name, start, [(*row[:3], row[3].astimezone(UTC)) for row in rows[COLUMNS].rows()])
