"""The stages that group users and embed repositories, for the networks to read."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from models.repos.settings import GraphSettings
from models.saving import load, save
from models.users.settings import GroupSettings
from tasks.runtime.result import Result
from tasks.runtime.stage import stage
from tasks.simulation.files import load_history

if TYPE_CHECKING:
    from models.repos.embeddings import RepoEmbeddings
    from models.users.groups import UserGroups


@stage(name="group users")
def group_users(
    out: Path, history: Result, origin: datetime, settings: GroupSettings, seed: int
) -> None:
    """Cluster the users of a history."""
    from models.users.groups import fit_groups

    save(fit_groups(load_history(history, origin), settings, seed), out / "groups")


@stage(name="embed repositories")
def embed_repos(
    out: Path, history: Result, origin: datetime, settings: GraphSettings, seed: int
) -> None:
    """Train GraphSAGE on the repositories of a history."""
    from models.repos.embeddings import fit_embeddings

    save(fit_embeddings(load_history(history, origin), settings, seed), out / "embeddings")


def load_groups(groups: Result) -> "UserGroups":
    """Read the result of `group_users`."""
    from models.users.groups import UserGroups

    return load(UserGroups, groups / "groups")


def load_embeddings(embeddings: Result) -> "RepoEmbeddings":
    """Read the result of `embed_repos`."""
    from models.repos.embeddings import RepoEmbeddings

    return load(RepoEmbeddings, embeddings / "embeddings")
