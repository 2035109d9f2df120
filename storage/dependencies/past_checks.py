"""The risks that earlier checks found, kept so that the next can say what is newly at risk."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Self

from storage.atomic import replacing
from storage.cohort import Cohort
from storage.workspace import Workspace


@dataclass(frozen=True)
class PastCheck:
    """The repositories that were at risk at an origin, by lower-case name, and not accepted."""

    origin: date
    risks: dict[str, str]


@dataclass(frozen=True)
class PastChecks:
    """The checks of one set of files, or of one cohort. Each origin keeps its last run."""

    folder: Path

    @classmethod
    def of(cls, workspace: Workspace, paths: Sequence[Path], cohort: Cohort) -> Self:
        """Return the checks of these paths, so that a changed lock file keeps its past."""
        subject = [sorted({str(path.resolve()) for path in paths}), cohort.model_dump(mode="json")]
        digest = hashlib.sha256(json.dumps(subject).encode()).hexdigest()
        return cls(workspace.root / "checks" / digest[:16])

    def latest(self, origin: date) -> PastCheck | None:
        """Return the last check whose origin was this day or an earlier one."""
        days = (date.fromisoformat(file.stem) for file in self.folder.glob("[0-9]*.json"))
        day = max((day for day in days if day <= origin), default=None)
        if day is None:
            return None
        return PastCheck(day, json.loads((self.folder / f"{day}.json").read_bytes()))

    def save(self, check: PastCheck) -> None:
        """Keep a check, in place of an earlier run from the same origin."""
        with replacing(self.folder / f"{check.origin}.json") as draft:
            draft.write_text(json.dumps(check.risks, sort_keys=True), encoding="utf-8")
