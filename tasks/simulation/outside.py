"""Paths that were made elsewhere, as simulators that `evaluate` can score."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from pathlib import Path

import polars as pl

from models.evaluation.outside import checked_paths
from models.history.history import History
from models.registry import SIMULATORS
from models.simulator.interface import Simulator
from models.simulator.paths import Paths
from storage.errors import InputError
from storage.names import some_names
from storage.tables.paths import read_paths
from tasks.runtime.result import Result
from tasks.runtime.stage import stage

FILLED_SHARE = 0.8  # paths that end sooner than this share of a window are of a shorter one
_REPO, _TIME, _ORIGIN = pl.col("repo").str.to_lowercase(), pl.col("created_at"), pl.col("origin")
_LONGEST = (_TIME - _ORIGIN).max().dt.total_days() + 1


@stage(name="read {file.name}", in_worker=False)
def read_scored_file(out: Path, file: Path) -> None:
    """Write a file of paths in one form, with no model named as one of GitEvolve's is."""
    model, path = pl.col("model"), pl.col("path")
    # Where no event at all is in path 0, the paths are numbered from 1, as R and Julia do.
    from_one = (path.min() == 1) & (path.n_unique() == path.max()) & (path.max() > 1)
    read_paths(file).with_columns(
        model=pl.when(model.is_in(list(SIMULATORS))).then(model + " (file)").otherwise(model),
        path=path - from_one.over("model").cast(pl.Int64),
    ).rechunk().write_parquet(out / "paths.parquet")


class PathsFromFile(Simulator):
    """One model of a result of `read_scored_file`, with so many paths for each repository."""

    source: Result
    paths: int

    def draw(self, history: History, days: int, paths: int, seed: int) -> Iterator[Paths]:
        """Yield the file's paths for this window and these repositories."""
        in_window = _TIME.is_between(history.end, history.end + timedelta(days), "left")
        known = _REPO.is_in(history.repos["repo"].str.to_lowercase().implode())
        rows = _scan(self.source).filter(in_window & known, model=self.name).collect()
        return checked_paths(self.name, rows, history, days, paths)


@dataclass(frozen=True)
class ScoredFile:
    """A result of `read_scored_file`, and the name of the file that it came from."""

    name: str
    source: Result

    def simulators(self) -> list[PathsFromFile]:
        """Return a simulator for each model. Its highest path number says how many paths it has."""
        highest = _scan(self.source).group_by("model", maintain_order=True).agg(pl.max("path"))
        rows = highest.collect().rows()
        return [PathsFromFile(name=name, source=self.source, paths=n + 1) for name, n in rows]

    def windows(self, days: int | None, usual_days: int) -> tuple[date, int, int]:
        """Return the first origin, the number of windows and their days, as the file has them."""
        origins = _scan(self.source).select(_ORIGIN.drop_nulls().unique().sort())
        step = origins.select(_ORIGIN.diff().min().dt.total_days()).collect().item()
        first, last, longest = self._row(
            pl.coalesce(_ORIGIN, _TIME).min().dt.date(),
            _TIME.max().dt.date(),
            _LONGEST,
        )
        if not days and step and longest < FILLED_SHARE * step:
            raise InputError(
                f"The origins in {self.name} are {step} days apart, but its paths last {longest}. "
                "Say which consecutive windows to score with --origin, --windows and --days."
            )
        days = days or step or longest or usual_days
        return first, (last - first).days // days + 1, days

    def check(self, bounds: list[datetime]) -> None:
        """Refuse windows that are not the file's: what it never forecast would count as silence."""
        step, period = bounds[1] - bounds[0], f"{bounds[0]:%Y-%m-%d} to {bounds[-1]:%Y-%m-%d}"
        offset = (_ORIGIN - bounds[0]).dt.total_days() % step.days
        scored = _TIME.is_between(bounds[0], bounds[-1], "left")
        start, end, misplaced = self._row(
            _TIME.min(), _TIME.max(), (scored & ((offset != 0) | (_TIME - _ORIGIN).ge(step))).any()
        )
        if start >= bounds[1] or end < bounds[-2] or misplaced:
            raise InputError(
                f"The paths in {self.name}, from {start:%Y-%m-%d} to {end:%Y-%m-%d}, are not those "
                f"of the windows of {step.days} days from {period}. Leave out --origin and --days "
                "to take the windows from the file, or give those that it was made with."
            )

    def notes(self, scored: pl.Series, days: int) -> list[str]:
        """Say where the file's repositories and days differ from the scored ones."""
        named = set(_scan(self.source).select(_REPO.unique()).collect().to_series())
        ours, notes = set(scored.str.to_lowercase()), []
        if not named & ours:
            raise InputError(f"None of the repositories in {self.name} has a history to score.")
        if unknown := sorted(named - ours):
            notes.append(f"In {self.name}, but not scored: {some_names(unknown)}.")
        if silent := sorted(ours - named):
            notes.append(
                f"With no event in {self.name}, and so scored as forecast to be silent: "
                f"{some_names(silent)}. --repo, --owner or --repos-file choose what is scored."
            )
        [longest] = self._row(_LONGEST)
        if longest and longest < FILLED_SHARE * days:
            notes.append(
                f"No path in {self.name} goes past day {longest} of {days}. If it forecasts fewer "
                "days, give --days."
            )
        return notes

    def _row(self, *values: pl.Expr) -> tuple:
        named = (value.alias(str(number)) for number, value in enumerate(values))
        return _scan(self.source).select(named).collect().row(0)


def _scan(source: Result) -> pl.LazyFrame:
    return pl.scan_parquet(source / "paths.parquet", glob=False)
