"""Each cohort's earlier forecasts, kept so that the next can say what changed."""

import hashlib
import json
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from storage.cohort import Cohort
from storage.names import parse_owner, parse_repo
from storage.workspace import Workspace


@dataclass(frozen=True)
class Forecasts:
    """Those that can be compared: of one cohort, model and horizon. One file an origin."""

    folder: Path

    @classmethod
    def of(cls, workspace: Workspace, cohort: Cohort, model: str, days: int) -> "Forecasts":
        """A list is known by its name, so that adding a line to it does not start afresh."""
        choice = cohort.model_dump(mode="json", exclude_defaults=True) | {
            "repo": sorted({parse_repo(text).lower() for text in cohort.repo}),
            "owner": sorted(set(map(parse_owner, cohort.owner))),
        }
        digest = hashlib.sha256(json.dumps(choice, sort_keys=True).encode()).hexdigest()
        return cls(workspace.forecasts / f"{model}-{days}-days-{digest[:16]}")

    def at(self, origin: datetime) -> Path:
        return self.folder / f"{origin:%Y-%m-%d}.parquet"

    def before(self, origin: datetime) -> Path | None:
        earlier = (file for file in self.folder.glob("[0-9]*.parquet") if file < self.at(origin))
        return max(earlier, default=None)
