"""The actions, and the quantities that are counted from them."""

from typing import NamedTuple

from models.history.vocabulary import TYPES

# The store spells a merge `merged` for every source, so `closed` is never a known merge.
ACTIONS = ("opened", "reopened", "closed", "merged", "other")
OPENED, REOPENED, CLOSED, MERGED, OTHER = range(len(ACTIONS))
NO_ACTION = -1

# The two types that have actions. In arrays, a `subject` is a position in this pair.
SUBJECTS = (TYPES.index("IssuesEvent"), TYPES.index("PullRequestEvent"))
ISSUES, PULLS = range(len(SUBJECTS))


class Quantity(NamedTuple):
    """A sum over the events of issues or of pull requests."""

    subject: int
    terms: dict[int, int]  # what each action adds
    needs: tuple[int, ...]  # the actions without which a source cannot tell it


_BACKLOG = {OPENED: 1, REOPENED: 1, CLOSED: -1, MERGED: -1}
QUANTITIES = {
    "issues_opened": Quantity(ISSUES, {OPENED: 1}, (OPENED,)),
    "issues_closed": Quantity(ISSUES, {CLOSED: 1}, (CLOSED,)),
    "issue_backlog_change": Quantity(ISSUES, _BACKLOG, (OPENED, CLOSED)),
    "pull_requests_opened": Quantity(PULLS, {OPENED: 1}, (OPENED,)),
    "pull_requests_merged": Quantity(PULLS, {MERGED: 1}, (MERGED,)),
    "pull_requests_closed": Quantity(PULLS, {CLOSED: 1, MERGED: 1}, (CLOSED,)),
    "pull_request_backlog_change": Quantity(PULLS, _BACKLOG, (OPENED, CLOSED)),
}
