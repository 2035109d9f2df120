"""The training and test periods that all the paper's experiments share."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from models.history.history import History
from models.paper.truth import Truth
from tasks.runtime.result import Result
from tasks.simulation.files import load_history
from tasks.simulation.inputs import load_groups


@dataclass(frozen=True)
class Trial:
    """The history before the origin, the one after the `days` tested, and the paper's groups."""

    history: Result
    later: Result
    origin: datetime
    days: int
    groups: Result

    def past(self) -> History:
        """Load the history before the origin."""
        return load_history(self.history, self.origin)

    def truth(self) -> Truth:
        """Load what happened in the test period."""
        past, groups = self.past(), load_groups(self.groups)
        later = load_history(self.later, self.origin + timedelta(self.days))
        return Truth(past, later, lambda history: groups.at_first_sight(history, past))
