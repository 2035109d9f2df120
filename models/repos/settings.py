"""Settings for repository embeddings."""

from pydantic import BaseModel, ConfigDict, Field


class GraphSettings(BaseModel):
    """How repositories are embedded."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    size: int = Field(default=32, ge=2, le=1024, description="Numbers in a repository's embedding.")
    shared_users: bool = Field(
        default=True,
        description="Link repositories that share users, besides those with one creator.",
    )
