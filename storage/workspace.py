"""The folder that holds a user's store, cache, results and run history."""

import os
from dataclasses import dataclass
from pathlib import Path

REPORT = "report.html"
WORKSPACE_VARIABLE = "GITEVOLVE_WORKSPACE"


def default_root() -> Path:
    """Return the workspace to use when none is named."""
    return Path(os.environ.get(WORKSPACE_VARIABLE) or "gitevolve-workspace")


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
    def clones(self) -> Path:
        """The clones that `check` keeps, so that later runs fetch only what is new."""
        return self.root / "clones"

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
