"""Which stored events count as activity.

Webhooks and recent archives also record housekeeping, such as labels and removed stars. Older
archives and the API do not, so counting it would make the same project differ between sources.
"""

import polars as pl

_TYPES_WITH_HOUSEKEEPING = [
    "CommitCommentEvent",
    "ForkEvent",
    "IssueCommentEvent",
    "IssuesEvent",
    "PullRequestEvent",
    "PullRequestReviewCommentEvent",
    "WatchEvent",
]
# The beginnings of GitHub's actions for those types, so that `label`, `labeled` and `labelled` all
# match. An action that is not listed counts, since tables have their own words for opening.
_STEMS = """(un)?assign (un)?label (un)?lock (un)?pin (un)?subscribe (un)?typed (un)?marked
(de)?milestone (en|de)queue (dis)?connect (cross_)?reference added_to auto_ automatic_ base_ref
head_ref convert delete deploy edit field_ mention moved parent_issue sub_issue ready_for remove
rename review_(request|dismiss) stopped synchroni transfer unstar unwatch update"""
_HOUSEKEEPING = f"(?i)^(?:{'|'.join(_STEMS.split())})"

IS_ACTIVITY = ~(
    pl.col("type").is_in(_TYPES_WITH_HOUSEKEEPING)
    & pl.col("action").str.contains(_HOUSEKEEPING).fill_null(False)
)
