"""`demo`: the whole pipeline, offline, on generated data."""

from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

from flows.check import check
from flows.evaluate import evaluate
from flows.ingest import ingest
from flows.popularity import popularity
from flows.report import label_synthetic
from flows.settings.demo import DemoSettings
from flows.simulate import simulate
from storage.synthetic.activity import START, generate
from storage.synthetic.files import write_archive
from storage.synthetic.incidents import with_incidents
from tasks.runtime.progress import say
from tasks.runtime.run import running

WINDOWS, DAYS = 3, 16


@dataclass(frozen=True)
class Demo:
    """The demo's own workspace, and what each flow returned, by its name."""

    workspace: Path
    results: dict[str, Any]


def demo(settings: DemoSettings) -> Demo:
    """Generate activity with a pause and a surge in it, and run each kind of forecast on that."""
    root, seed = settings.space.root, settings.seed
    say(f"Generating {settings.days} days of {settings.repos:,} synthetic repositories ...")
    events = with_incidents(generate(settings.repos, settings.days, seed), seed)
    archive = write_archive(events, root / "archive")
    label_synthetic(settings.space)
    origin = START + timedelta(settings.days - WINDOWS * DAYS)
    shared = {"workspace": root, "seed": seed}
    with running(settings.space):
        ingest(workspace=root, paths=archive)
        results = {
            "check": check(**shared, origin=START + timedelta(settings.days)),
            "evaluate": evaluate(**shared, origin=origin, windows=WINDOWS, days=DAYS),
            "popularity": popularity(**shared, cohort={"top": 10}),
            "simulate": simulate(**shared, trained_before=origin, days=DAYS),
        }
    return Demo(root, results)
