"""The settings of `gitevolve serve`."""

from pydantic import Field

from flows.settings.base import WorkspaceSettings


class ServeSettings(WorkspaceSettings):
    """The settings of `serve`."""

    host: str = Field(
        default="127.0.0.1",
        min_length=1,
        description="The address to listen on. Any but loopback needs a password in "
        "$PREFECT_SERVER_API_AUTH_STRING, as USER:PASSWORD.",
    )
    port: int = Field(default=4200, ge=0, le=65535, description="The port; 0 takes any free one.")
    runs: int = Field(default=2, ge=1, description="Runs to execute at once. Others wait.")
