"""The paper's event types and tokens, and the units of time."""

HOUR_SECONDS = 3_600
DAY_SECONDS = 24 * HOUR_SECONDS
WEEK_SECONDS = 7 * DAY_SECONDS
MONTH_SECONDS = 720 * HOUR_SECONDS

# Past any time or day, so that `number * ALL_SECONDS + time` sorts by the number, then the time.
ALL_SECONDS = 2**34
ALL_DAYS = 2**17

MAX_HORIZON_DAYS = 366
MEMORY_DAYS = 448  # how far back a rate is taken

TYPES = (
    "CommitCommentEvent",
    "CreateEvent",
    "DeleteEvent",
    "ForkEvent",
    "IssueCommentEvent",
    "IssuesEvent",
    "PullRequestEvent",
    "PullRequestReviewCommentEvent",
    "PushEvent",
    "WatchEvent",
)
N_TYPES = len(TYPES)
START = N_TYPES
MARKER = N_TYPES + 1
N_TOKENS = N_TYPES + 2
PADDING = -1  # before the start token, in the paper's windows

# Reserved groups come first, so that their numbers do not depend on how many were found.
NO_GROUP = 0  # start tokens and markers
UNKNOWN_GROUP = 1
BOT_GROUP = 2
RESERVED_GROUPS = 3
