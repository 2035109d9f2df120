"""The settings of `demo`."""

from pydantic import Field

from flows.settings.base import WorkspaceSettings
from storage.workspace import Workspace


class DemoSettings(WorkspaceSettings):
    """The settings of `demo`."""

    repos: int = Field(default=60, ge=3, le=20_000, description="Repositories to generate.")
    days: int = Field(default=300, ge=200, le=700, description="Days of activity to generate.")
    seed: int = Field(default=0, ge=0, lt=2**32, description="The same seed gives the same demo.")

    @property
    def space(self) -> Workspace:
        """Its own, so that its events mix neither with real ones nor with another demo's."""
        return Workspace(super().space.root / f"demo-{self.repos}x{self.days}-{self.seed}")
