"""A workspace's events, cut at an origin, for the benchmarks that compare models."""

import argparse
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from pathlib import Path

from models.history.history import History
from storage.cohort import Cohort
from storage.days import midnight
from storage.schema import Selection
from storage.store.store import Store
from storage.workspace import Workspace


@dataclass(frozen=True)
class Split:
    workspace: Path
    origin: datetime

    def select(self, before: datetime) -> Selection:
        store = Store(Workspace(self.workspace))
        if before > (end := store.end(Cohort())):
            raise SystemExit(f"{before:%Y-%m-%d} is past the data, which ends at {end:%Y-%m-%d}.")
        return store.select(Cohort(), before, chosen_before=self.origin)

    def history(self, before: datetime, known_at_origin: bool = False) -> History:
        selection = self.select(before)
        events = selection.events
        if known_at_origin:
            events = events.join(self.past.repos, "key", "semi", maintain_order="left")
        return History.of(selection.repos, events, selection.coverage, before, selection.users)

    @cached_property
    def past(self) -> History:
        return self.history(self.origin)


def split_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("workspace", type=Path, help="its store holds the events, without gaps")
    parser.add_argument(
        "--origin", type=lambda text: midnight(date.fromisoformat(text)), required=True
    )
    parser.add_argument("--seed", type=int, default=0)
    return parser
