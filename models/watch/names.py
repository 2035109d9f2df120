"""The names and spans of the watchlist that users see."""

QUIET_DAYS = 90
MODEL = "watchlist"

STOPPED, SLOWING, DORMANT, ACTIVE = "development stopped", "slowing down", "dormant", "active"
MISSING, UNOBSERVED = "missing", "unobserved"
CLOSED = ("archived", "gone")

# In order of concern.
STATES = {
    STOPPED: "Users are still active, but there was no development in the last 90 days",
    SLOWING: "Development in the last 90 days was under half of that in the year before",
    "archived": "Its owner has archived it",
    "gone": "Deleted, or made private",
    MISSING: "Asked for, but the store has no event of it before the origin",
    UNOBSERVED: "Too little of its development was observed lately to tell",
    DORMANT: "Once developed, but not in the last 90 days, in which little use was seen",
    "always quiet": "Never developed regularly, as far back as the data goes",
    "new": "Its first event was in the last 90 days",
    ACTIVE: "Developed in the last 90 days, and not seen to be slowing down",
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
