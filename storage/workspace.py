"""The folder that holds a user's store, cache, results and run history."""

from dataclasses import dataclass
from pathlib import Path

REPORT = "report.html"


@dataclass(frozen=True)
class Workspace:
    root: Path

    @property
    def store(self) -> Path:
        return self.root / "store"

    @property
    def cohorts(self) -> Path:
        return self.root / "cohorts"

    @property
    def cache(self) -> Path:
        return self.root / "cache"

    @property
    def runs(self) -> Path:
        return self.root / "runs"

    @property
    def forecasts(self) -> Path:
        return self.root / "forecasts"

    @property
    def prefect(self) -> Path:
        return self.root / "prefect"

    def resolve(self, path: Path) -> Path:
        """Paths in flow parameters are absolute or relative to the workspace."""
        return self.root / path.expanduser()
