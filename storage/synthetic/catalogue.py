"""Made-up repositories, whose names and descriptions say that they are synthetic."""

from typing import NamedTuple

import polars as pl

ORGANIZATION_PREFIX = "synthetic-org-"


class Topic(NamedTuple):
    """What a made-up repository is about."""

    name: str
    language: str
    description: str
    audience: float  # how much of the activity comes from outsiders, relative to the usual


TOPICS = (
    Topic("parser", "Rust", "fast parser for configuration files", 0.7),
    Topic("charts", "JavaScript", "interactive charts for the web browser", 1.8),
    Topic("trainer", "Python", "toolkit to train neural network models", 2.2),
    Topic("proxy", "Go", "network proxy and load balancer for cloud services", 0.9),
    Topic("scanner", "Python", "security scanner that finds CVE vulnerabilities", 1.1),
    Topic("wallet", "TypeScript", "cryptocurrency wallet for the web browser", 1.3),
    Topic("database", "C++", "fast embedded database engine", 0.6),
    Topic("deploy", "Shell", "scripts to deploy cloud services", 0.3),
)


def topic_of(repo_id: pl.Expr, field: str) -> pl.Expr:
    """Return one field of each repository's topic."""
    values = {number: getattr(topic, field) for number, topic in enumerate(TOPICS)}
    return (repo_id % len(TOPICS)).replace_strict(values)


def description(repo_id: pl.Expr) -> pl.Expr:
    """Return each repository's description."""
    return "Synthetic " + topic_of(repo_id, "description")


def login(user_id: pl.Expr) -> pl.Expr:
    """Return each user's login."""
    return pl.format("synthetic-user-{}", user_id)


def repo_name(repo_id: pl.Expr, owner: pl.Expr, founder: pl.Expr) -> pl.Expr:
    """Return each repository's name. Every third owner is a person, with the founder's login."""
    organization = pl.format(ORGANIZATION_PREFIX + "{}", owner)
    account = pl.when(owner % 3 == 2).then(login(founder)).otherwise(organization)
    return pl.format("{}/synthetic-{}-{}", account, topic_of(repo_id, "name"), repo_id)
