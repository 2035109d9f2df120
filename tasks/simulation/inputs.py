"""A history as the networks read it, given the fitted groups and embeddings."""

import numpy as np

from models.history.history import History
from models.repos.embeddings import RepoEmbeddings
from models.simulator.events.sequences import Sequences
from models.users.groups import UserGroups
from tasks.runtime.stage import Result
from tasks.simulation.files import load_object, load_profiles


def load_embeddings(history: History, embeddings: Result) -> np.ndarray:
    repos: RepoEmbeddings = load_object(embeddings / "repos.pt")
    return repos.of(history)


def load_sequences(
    history: History, selected: Result, groups: Result, embeddings: Result
) -> Sequences:
    users: UserGroups = load_object(groups / "groups.pt")
    of_events = users.of_events(history, load_profiles(selected))
    return Sequences(history, of_events, users.activity, load_embeddings(history, embeddings))
