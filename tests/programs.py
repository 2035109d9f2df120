"""The installed programs, for tests that start them as a user does."""

import os
import sys
from pathlib import Path

GITEVOLVE = Path(sys.executable).with_name("gitevolve")
PREFECT = Path(sys.executable).with_name("prefect")


def without_server():
    """The environment of a user who has never set up Prefect."""
    return {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")}
