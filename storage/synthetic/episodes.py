"""The kinds of episode that activity is made of. Each is a chain of events with delays between."""

from typing import Literal, NamedTuple

MINUTE_SECONDS, HOUR_SECONDS, DAY_SECONDS = 60, 3600, 86400

# The author is whoever began the episode; the others are drawn anew for each event.
Role = Literal["author", "member", "visitor", "bot"]


class Step(NamedTuple):
    """One kind of event in an episode, and who does it how soon."""

    type: str
    role: Role
    delay: float = 0  # the median, in seconds after the step before
    chance: float = 1
    repeats: float = 1  # the mean number of events, when the step happens
    action: str | None = None
    ref_type: str | None = None


class Episode(NamedTuple):
    """A chain of steps, and its share of all episodes."""

    share: float
    author: Role
    steps: tuple[Step, ...]

    @property
    def mean_events(self) -> float:
        """The number of events that one episode has on average."""
        return sum(step.chance * step.repeats for step in self.steps)


STAR = Episode(
    0.42,
    "visitor",
    (
        Step("WatchEvent", "author", action="started"),
        Step("ForkEvent", "author", 2 * MINUTE_SECONDS, chance=0.2),
    ),
)
ISSUE = Episode(
    0.13,
    "visitor",
    (
        Step("IssuesEvent", "author", action="opened"),
        Step("IssueCommentEvent", "member", 3 * HOUR_SECONDS, 0.8, 1.3, "created"),
        Step("IssueCommentEvent", "author", HOUR_SECONDS, 0.5, 1.5, "created"),
        Step("IssueCommentEvent", "visitor", 8 * HOUR_SECONDS, 0.2, 2, "created"),
        Step("IssuesEvent", "member", DAY_SECONDS, 0.7, action="closed"),
    ),
)
CONTRIBUTION = Episode(
    0.05,
    "visitor",
    (
        Step("ForkEvent", "author"),
        Step("PullRequestEvent", "author", HOUR_SECONDS, 0.7, action="opened"),
        Step("PullRequestReviewCommentEvent", "member", 2 * HOUR_SECONDS, 0.4, 2, "created"),
        Step("PullRequestEvent", "member", 10 * HOUR_SECONDS, 0.3, action="closed"),
    ),
)
WORK = Episode(
    0.27,
    "member",
    (
        Step("PushEvent", "author", 12 * MINUTE_SECONDS, repeats=2.5),
        Step("CommitCommentEvent", "member", HOUR_SECONDS, chance=0.1),
        Step("CreateEvent", "author", 5 * MINUTE_SECONDS, chance=0.05, ref_type="tag"),
    ),
)
FEATURE = Episode(
    0.09,
    "member",
    (
        Step("CreateEvent", "author", ref_type="branch"),
        Step("PullRequestEvent", "author", 4 * MINUTE_SECONDS, action="opened"),
        Step("IssueCommentEvent", "bot", 40, 0.4, action="created"),
        Step("PullRequestReviewCommentEvent", "member", 30 * MINUTE_SECONDS, 0.5, 3, "created"),
        Step("PushEvent", "author", 40 * MINUTE_SECONDS, 0.6, 1.5),
        Step("PullRequestEvent", "member", 3 * HOUR_SECONDS, action="merged"),
        Step("DeleteEvent", "author", 5, 0.8, ref_type="branch"),
    ),
)
UPDATE = Episode(
    0.04,
    "bot",
    (
        Step("CreateEvent", "author", ref_type="branch"),
        Step("PullRequestEvent", "author", 2, action="opened"),
        Step("PullRequestEvent", "member", 8 * HOUR_SECONDS, action="merged"),
        Step("DeleteEvent", "author", 3, ref_type="branch"),
    ),
)

EPISODES = (STAR, ISSUE, CONTRIBUTION, WORK, FEATURE, UPDATE)
FOUNDING = Step("CreateEvent", "author", ref_type="repository")
STEPS = (FOUNDING, *(step for episode in EPISODES for step in episode.steps))
