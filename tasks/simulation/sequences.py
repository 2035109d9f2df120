"""A history as the LSTM reads it, given the fitted groups and embeddings."""

from models.history.history import History
from models.repos.embeddings import RepoEmbeddings
from models.simulator.events.sequences import Sequences
from models.users.groups import UserGroups
from tasks.runtime.stage import Result
from tasks.simulation.files import load_object, load_profiles


def load_sequences(
    history: History, selected: Result, groups: Result, embeddings: Result
) -> Sequences:
    users: UserGroups = load_object(groups / "groups.pt")
    repos: RepoEmbeddings = load_object(embeddings / "repos.pt")
    of_events = users.of_events(history, load_profiles(selected))
    return Sequences(history, of_events, users.activity, repos.of(history))
