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
    """The forecasts that can be compared: of one cohort, model and horizon, one file an origin."""

    folder: Path
    # Where the first release kept a sample's forecasts, whatever their seed. It is only read.
    unseeded_folder: Path

    @classmethod
    def of(
        cls, workspace: Workspace, cohort: Cohort, model: str, days: int, seed: int
    ) -> "Forecasts":
        """Return the forecasts of this request. The seed matters only where it draws the cohort.

        A list is known by its name, so that adding a line to it does not start afresh.
        """
        choice = cohort.model_dump(mode="json", exclude_defaults=True) | {
            "repo": sorted({parse_repo(text).lower() for text in cohort.repo}),
            "owner": sorted(set(map(parse_owner, cohort.owner))),
        }
        digest = hashlib.sha256(json.dumps(choice, sort_keys=True).encode()).hexdigest()
        name = f"{model}-{days}-days-{digest[:16]}"
        seeded = f"{name}-seed-{seed}" if cohort.sample else name
        return cls(workspace.forecasts / seeded, workspace.forecasts / name)

    def at(self, origin: datetime) -> Path:
        """Return the path for the forecast made at an origin."""
        return self.folder / f"{origin:%Y-%m-%d}.parquet"

    def before(self, origin: datetime) -> Path | None:
        """Return the last forecast made before an origin, if there is one."""
        for folder in (self.folder, self.unseeded_folder):
            files = folder.glob("[0-9]*.parquet")
            if earlier := [file for file in files if file.name < self.at(origin).name]:
                return max(earlier)
        return None
