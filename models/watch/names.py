"""The names and spans of the watchlist that users see."""

QUIET_DAYS = 90
MODEL = "watchlist"

STOPPED, SLOWING, MISSING, UNOBSERVED = (
    "development stopped",
    "slowing down",
    "missing",
    "unobserved",
)
CLOSED = ("archived", "gone")

# In order of concern.
STATES = {
    STOPPED: "Users are still active, but there was no development in the last 90 days",
    SLOWING: "Development in the last 90 days was under half of that in the year before",
    "archived": "Its owner has archived it",
    "gone": "Deleted, or made private",
    MISSING: "Asked for, but the store has no event of it before the origin",
    UNOBSERVED: "Too little of its development was observed lately to tell",
    "dormant": "Once developed; in the last 90 days neither developed nor much used",
    "always quiet": "Never developed regularly, as far back as the data goes",
    "new": "Its first event was in the last 90 days",
    "active": "Developed in the last 90 days, and not slowing down",
}
CONCERNS = (STOPPED, SLOWING, *CLOSED, MISSING)

TYPE_WORDS = {
    "CommitCommentEvent": "commit comments",
    "CreateEvent": "new branches and tags",
    "DeleteEvent": "deleted branches and tags",
    "ForkEvent": "forks",
    "IssueCommentEvent": "comments",
    "IssuesEvent": "issues",
    "PullRequestEvent": "pull requests",
    "PullRequestReviewCommentEvent": "review comments",
    "PushEvent": "pushes",
    "WatchEvent": "stars",
}
