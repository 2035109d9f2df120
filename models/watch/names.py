"""The names and spans of the watchlist that users see."""

QUIET_DAYS, YEAR_DAYS = 90, 365
MODEL = "watchlist"
WEIGHTS = "risk"  # the name of the pretrained weights

HIGH, MEDIUM, LOW = "high", "medium", "low"
# The least chance of a year without development at which each level of risk begins. On held-out
# repositories that were not yet silent, `high` is then right three times in five.
RISK_FROM = {HIGH: 0.35, MEDIUM: 0.15, LOW: 0.0}

ACTIVE, NEW, SLOWING, PAUSED, SILENT = "active", "new", "slowing down", "paused", "silent"
NO_MERGE_LATELY, NO_MERGE_FOR_A_YEAR = "no merge lately", "no merge for a year"
ARCHIVED, GONE, MISSING, UNOBSERVED = "archived", "gone", "missing", "unobserved"
STATES = {
    ACTIVE: "Developed in the last 90 days, and not seen to be slowing down",
    NEW: "Its first event was in the last 90 days",
    SLOWING: "Development in the last 90 days was under half of that in the year before",
    PAUSED: "No development in the last 90 days",
    SILENT: "No development for a year or more",
    NO_MERGE_LATELY: "No merge in the last 90 days, and pushes were not observed",
    NO_MERGE_FOR_A_YEAR: "No merge for a year or more, and pushes were not observed",
    ARCHIVED: "Its owner has archived it",
    GONE: "It was deleted, or made private",
    MISSING: "It was asked for, but the store has no event of it before the origin",
    UNOBSERVED: "Too little of its development was observed lately to tell",
}

AT_RISK, CLOSED, UNKNOWN, LOW_RISK = "at risk", "closed", "unknown", "low risk"
# The parts of the watchlist, in the order in which to read them.
SECTIONS = {
    AT_RISK: "Developed in the last year, with a high or medium chance of a year without",
    SILENT: "Already without development for a year or more",
    CLOSED: "Archived, deleted or made private",
    UNKNOWN: "Too little was observed to tell",
    LOW_RISK: "Likely to be developed in the next year",
}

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
