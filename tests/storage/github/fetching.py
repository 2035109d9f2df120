"""Runs a fetch against the stand-in without Prefect, and reads back what it stored."""

from collections import Counter
from contextlib import nullcontext
from datetime import UTC, datetime

import polars as pl

from storage.cohort import Cohort
from storage.github.client import Client
from storage.github.cohort import what_is_wanted
from storage.github.fetch import fetch_cohort
from storage.store.store import Store
from tests.storage.github.world import COLUMNS

TOKEN = "ghp_0nlyF0rTheStandIn"
TWO_YEARS_AGO = datetime(2024, 6, 17, tzinfo=UTC)
LATER = datetime(2040, 1, 1, tzinfo=UTC)


class Fetcher:
    def __init__(self, github, workspace):
        self.github, self.workspace, self.store = github, workspace, Store(workspace)
        self.said = []

    def client(self, token=TOKEN):
        return Client(self.github.url, token, self.said.append, self.github.sleep)

    def __call__(
        self, *repos, since="2y", search=None, save_as=None, token=TOKEN, types=(), **cohort
    ):
        cohort = Cohort(repo=list(repos), **cohort)
        wanted = what_is_wanted(self.workspace, cohort, search, save_as, self.github.url)
        with self.client(token) as client:
            return fetch_cohort(
                client, self.workspace, wanted, since, types, self.said.append, _no_bar
            )

    def select(self, name):
        return self.store.select(Cohort(repo=[name]), LATER)

    def events(self, name):
        return Counter(self.select(name).events[COLUMNS].rows())

    def coverage(self, name):
        covered = {}
        for type_, start, end in self.select(name).coverage["type", "start", "end"].rows():
            covered.setdefault(type_, []).append((start, end))
        return covered

    def stars(self, name):
        counts = self.store.daily_counts(Cohort(repo=[name]))
        return dict(counts.filter(pl.col("stars").is_not_null())["day", "stars"].rows())


def happened(repo, since=TWO_YEARS_AGO):
    return Counter(event for event in repo.events if event[3] >= since)


def _no_bar(title, total):
    return nullcontext(lambda amount: None)
