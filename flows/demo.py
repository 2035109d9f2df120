"""`demo`: the whole pipeline, offline, on generated data."""

from datetime import timedelta

from flows.cli.summaries import summary_of
from flows.evaluate import evaluate
from flows.ingest import ingest
from flows.popularity import popularity
from flows.report import label_synthetic
from flows.settings.demo import DemoSettings
from flows.simulate import simulate
from storage.synthetic.activity import START, generate
from storage.synthetic.files import write_archive
from storage.synthetic.incidents import with_incidents
from storage.workspace import REPORT
from tasks.runtime.outcome import Outcome, Table
from tasks.runtime.progress import say
from tasks.runtime.run import running

WINDOWS, DAYS = 3, 16


def demo(settings: DemoSettings) -> Outcome:
    root, seed = settings.space.root, settings.seed
    say(f"Generating {settings.days} days of {settings.repos:,} synthetic repositories ...")
    events = with_incidents(generate(settings.repos, settings.days, seed), seed)
    archive = write_archive(events, root / "archive")
    label_synthetic(settings.space)
    with running(settings.space):
        ingest(workspace=root, paths=archive)
        origin = START + timedelta(settings.days - WINDOWS * DAYS)
        shared = {"workspace": root, "seed": seed}
        backtest = summary_of("evaluate", evaluate(**shared, origin=origin, windows=WINDOWS))
        forecast = summary_of("simulate", simulate(**shared, trained_before=origin))
        stars = summary_of("popularity", popularity(**shared, cohort={"top": 10}))
    outcome = (backtest + forecast + stars).in_full()
    closing = [
        *(f"Wrote {file}" for file in outcome.files if file.name != REPORT),
        "All of this data is synthetic: it shows how GitEvolve works, not how accurate it is.",
        f"To try other commands on it, give them --workspace {root}",
        "",
        "Open the reports in a browser:",
        f"  Backtest    {_report(backtest)}",
        f"  Popularity  {_report(stars)}",
        f"  Forecast    {_report(forecast)}",
    ]
    return Outcome(
        [*dict.fromkeys(outcome.notes), *closing],
        [Table(f"{table.title} [synthetic]", table.rows) for table in outcome.tables],
    )


def _report(outcome: Outcome) -> str:
    return next(file.as_uri() for file in outcome.files if file.name == REPORT)
