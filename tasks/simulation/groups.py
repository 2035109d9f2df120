"""The stage that groups users."""

from datetime import datetime
from pathlib import Path

from models.users.settings import GroupSettings
from tasks.runtime.stage import Result, stage
from tasks.simulation.files import load_history, load_profiles, save_object


@stage(name="group users")
def group_users(
    out: Path, selected: Result, origin: datetime, settings: GroupSettings, seed: int
) -> None:
    from models.users.groups import fit_groups

    groups = fit_groups(load_history(selected, origin), load_profiles(selected), settings, seed)
    save_object(groups, out / "groups.pt")
