"""What each score and each model is, in everyday words."""

from typing import NamedTuple


class Score(NamedTuple):
    """What a score judges, how it is measured, and in which unit."""

    subject: str
    method: str
    unit: str


SCORES = {
    "count_crps": Score("Number of events", "CRPS", "events"),
    "count_mae": Score("Number of events, by the median alone", "absolute error", "events"),
    "type_crps": Score("Events of each type", "CRPS, summed over types", "events"),
    "daily_crps": Score("Events on each day", "CRPS, summed over days", "events"),
    "quiet_brier": Score("Whether anything happens", "Brier score", "0 to 1"),
    "gap_ks": Score("Time between events", "Kolmogorov-Smirnov distance", "0 to 1"),
    "cover80": Score("80% ranges that held", "among active repositories", "should be 80%"),
    "brier_year": Score("A year without development", "Brier score", "0 to 1"),
    "brier_quarter": Score("90 days without development", "Brier score", "0 to 1"),
    "issues_opened": Score("New issues", "CRPS", "issues"),
    "issues_closed": Score("Issues closed", "CRPS", "issues"),
    "issue_backlog_change": Score("Change in open issues", "CRPS", "issues"),
    "pull_requests_opened": Score("New pull requests", "CRPS", "pull requests"),
    "pull_requests_merged": Score("Pull requests merged", "CRPS", "pull requests"),
    "pull_requests_closed": Score("Pull requests closed or merged", "CRPS", "pull requests"),
    "pull_request_backlog_change": Score("Change in open pull requests", "CRPS", "pull requests"),
}

MODELS = {
    "count-first": "a neural network that forecasts how many events there will be, then which",
    "paper": "the published neural network, which forecasts one event after another",
    "silence": "nothing will happen",
    "replay": "the last window will repeat",
    "resample": "one of twelve earlier windows will repeat",
    "own-rate": "each repository will keep its recent pace",
    "persistence": "a quiet repository will stay quiet, and any other will not",
    "base-rate": "the same chance for all, from these repositories' past",
    "own-share": "the chance is how often the repository was that quiet before",
    "recency": "the chance follows the time since the last development",
    "lstm": "a neural network that was pretrained on other data",
    "paper-lstm": "the published neural network, trained on these repositories",
    "arima": "a classical time-series model, fitted to each repository",
    "last": "the last 10 days will repeat",
    "median5": "the median of the last five 10-day bins will repeat",
    "year-mean": "the last year's average will hold",
}
