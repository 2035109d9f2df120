"""The stage that embeds repositories."""

from datetime import datetime
from pathlib import Path

from models.repos.settings import GraphSettings
from tasks.runtime.stage import Result, stage
from tasks.simulation.files import load_history, save_object


@stage(name="embed repositories")
def embed_repos(
    out: Path, selected: Result, origin: datetime, settings: GraphSettings, seed: int
) -> None:
    from models.repos.embeddings import fit_embeddings

    save_object(fit_embeddings(load_history(selected, origin), settings, seed), out / "repos.pt")
