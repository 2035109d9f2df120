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
    """Names the folders of a workspace. It creates none of them."""

    root: Path

    @property
    def store(self) -> Path:
        """The event store."""
        return self.root / "store"

    @property
    def cohorts(self) -> Path:
        """The saved lists of repositories."""
        return self.root / "cohorts"

    @property
    def clones(self) -> Path:
        """The clones that `check` keeps, so that later runs fetch only what is new."""
        return self.root / "clones"

    @property
    def cache(self) -> Path:
        """The results of stages, which can all be computed again."""
        return self.root / "cache"

    @property
    def runs(self) -> Path:
        """The default place for each run's results."""
        return self.root / "runs"

    @property
    def forecasts(self) -> Path:
        """Earlier forecasts, with which the next are compared."""
        return self.root / "forecasts"

    @property
    def prefect(self) -> Path:
        """Prefect's run history."""
        return self.root / "prefect"

    def resolve(self, path: Path) -> Path:
        """Return a flow's path parameter, which is absolute or relative to the workspace."""
        return self.root / path.expanduser()
