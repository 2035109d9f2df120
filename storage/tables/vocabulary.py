"""Event types and actions, from any spelling to the archive's."""

import re
import unicodedata

_ARCHIVE_NAMES = """CommitComment Create Delete Discussion Download Follow Fork ForkApply Gist
Gollum IssueComment Issues Member Public PullRequest PullRequestReview PullRequestReviewComment
PullRequestReviewThread Push Release Sponsorship TeamAdd Watch"""
_TYPES = {name.lower(): f"{name}Event" for name in _ARCHIVE_NAMES.split()} | {
    "star": "WatchEvent",
    "starred": "WatchEvent",
    "issue": "IssuesEvent",
    "issuescomment": "IssueCommentEvent",
    "pr": "PullRequestEvent",
    "wiki": "GollumEvent",
}
ARCHIVE_TYPES = frozenset(_TYPES.values())

# Datasets of developer activity name an action by its verb and object: MergePullRequest.
_VERBS = {
    "open": "opened",
    "close": "closed",
    "reopen": "reopened",
    "merge": "merged",
    "create": "created",
    "comment": "created",
    "publish": "published",
    "add": "added",
    "star": "started",
    "starred": "started",
    "fork": None,
    "push": None,
    "delete": "deleted",
    "none": None,
}


def _words(text: str) -> list[str]:
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", unicodedata.normalize("NFKC", text))
    return [piece.lower() for piece in pieces]


def event_type(text: str) -> str | None:
    """Return the archive's name for a type. An unknown type keeps its words, if it has any."""
    words = _words(text)
    if not words:
        return None
    key = "".join(words).removesuffix("events").removesuffix("event")
    for spelling in (key, key.removesuffix("s"), key.removesuffix("es")):
        if spelling in _TYPES:
            return _TYPES[spelling]
    return "".join(word.capitalize() for word in words).removesuffix("Event") + "Event"


def action(text: str) -> str | None:
    """Return the archive's word for an action, or None where it has none."""
    words = _words(text)
    if not words or len(words) > 5:  # a sentence is message text, which is never stored
        return None
    return _VERBS.get(words[0], "_".join(words))


def ref_type(text: str) -> str | None:
    """Return `branch`, `tag` or `repository` from text such as `CreateBranch`, or else None."""
    return next((word for word in _words(text) if word in ("branch", "tag", "repository")), None)
