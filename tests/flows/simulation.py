"""What the tests of `simulate` and `evaluate` share: small settings and synthetic tables."""

from datetime import timedelta

import polars as pl

from storage.synthetic.activity import START, generate

SMALL = ("--training.epochs", 1, "--training.width", 8, "--paths", 10)


def day(number):
    return START + timedelta(number)


def write_table(path, repos=8, days=120, keep=True):
    events = generate(repos, days, seed=1, events=25 * days)
    events.filter(keep).select("repo", "type", "action", "actor", "created_at").write_parquet(path)
    return path


def before(number):
    return pl.col("created_at").dt.date() < day(number)


def stages_of(task_names):
    """Task names without their dates and numbers."""
    return {name.split(" 2")[0] for name in task_names}
