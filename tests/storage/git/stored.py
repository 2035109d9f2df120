"""Updates repositories without Prefect, and reads back what was stored."""

from datetime import UTC, datetime, timedelta

from storage.cohort import Cohort
from storage.git.remote import parse_remote
from storage.git.update import update

NOW = datetime.now(UTC).replace(microsecond=0)


def ago(days):
    return NOW - timedelta(days=days)


def check(store, *repos):
    return update(store.workspace, [parse_remote(repo) for repo in repos], {})


def selection(store, repo="acme/app"):
    return store.select(Cohort(repo=[repo]), ago(-36500))


def pushes(store, repo="acme/app"):
    return selection(store, repo).events.filter(type="PushEvent")["created_at", "actor"].rows()


def covered(store, repo="acme/app"):
    rows = selection(store, repo).coverage["type", "start", "end"].rows()
    assert len(rows) == len({row[0] for row in rows})
    return {name: (start, end) for name, start, end in rows}
