"""The one cut in time between training and validation."""

from datetime import UTC, datetime

from models.errors import NotEnoughData
from models.history.history import MIN_OBSERVED_DAYS, History
from models.history.vocabulary import DAY_SECONDS

VALIDATION_SHARE = 0.2
MAX_VALIDATION_DAYS = 180


def validation_start(history: History) -> int:
    """Return the midnight from which events validate rather than train."""
    end = min(history.origin, int(history.observed.last_seen().max())) // DAY_SECONDS
    days = end - int(history.time.min() // DAY_SECONDS)
    if days < MIN_OBSERVED_DAYS:
        cut = datetime.fromtimestamp(history.origin, UTC)
        raise NotEnoughData(
            f"The cohort has {days} days of history before {cut:%Y-%m-%d}, and training needs "
            f"{MIN_OBSERVED_DAYS}. Choose a later date, or add earlier data with "
            "`gitevolve fetch` or `gitevolve backfill`."
        )
    return (end - min(round(VALIDATION_SHARE * days), MAX_VALIDATION_DAYS)) * DAY_SECONDS
