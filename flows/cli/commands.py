"""The table of commands. Nothing named here is imported until its command is chosen."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Command:
    """One command of the program, named in text so that listing it imports nothing."""

    name: str
    summary: str
    # "module:Class", a pydantic model whose fields become the options.
    settings: str
    # "module:function", from settings to an Outcome.
    run: str
    # Fields that are given without an option name, in order.
    positional: tuple[str, ...] = ()
    # Whether it runs flows, and so needs a Prefect server.
    server: bool = True


GROUPS = {"profiles": "Facts about users and repositories, from a table or the GitHub API."}

COMMANDS = [
    Command(
        "demo",
        "Run everything offline, on synthetic data, in a workspace of its own.",
        "flows.settings.demo:DemoSettings",
        "flows.demo:demo",
    ),
    Command(
        "check",
        "Say which dependencies may go a year without development.",
        "flows.settings.check:CheckSettings",
        "flows.check:check",
        positional=("files",),
    ),
    Command(
        "simulate",
        "Forecast what will happen in some repositories.",
        "flows.settings.simulate:SimulateSettings",
        "flows.simulate:simulate",
    ),
    Command(
        "evaluate",
        "Score past forecasts against what happened, beside simple baselines.",
        "flows.settings.simulate:EvaluateSettings",
        "flows.evaluate:evaluate",
    ),
    Command(
        "popularity",
        "Backtest, then forecast, stars and forks in bins of 10 days.",
        "flows.settings.popularity:PopularitySettings",
        "flows.popularity:popularity",
    ),
    Command(
        "pretrain",
        "Train weights on many repositories, for the other commands to start from.",
        "flows.settings.pretrain:PretrainSettings",
        "flows.pretrain:pretrain",
    ),
    Command(
        "reproduce",
        "Run the experiments of the GitEvolve paper, and write its tables and figures.",
        "flows.settings.reproduce:ReproduceSettings",
        "flows.reproduce:reproduce",
    ),
    Command(
        "fetch",
        "Get the history of some repositories straight from the GitHub API.",
        "flows.settings.fetch:FetchSettings",
        "flows.fetch:fetch",
    ),
    Command(
        "profiles fetch",
        "Get the profiles of a cohort's users from the GitHub API.",
        "flows.settings.fetch:FetchProfilesSettings",
        "flows.fetch_profiles:fetch_profiles",
    ),
    Command(
        "ingest",
        "Store the events of GH Archive files, event tables, or folders of either.",
        "flows.settings.ingest:IngestSettings",
        "flows.ingest:ingest",
        positional=("paths",),
    ),
    Command(
        "profiles import",
        "Store facts about repositories and users, from tables or GHTorrent's dumps.",
        "flows.settings.profiles:ImportProfilesSettings",
        "flows.profiles:import_profiles",
        positional=("paths",),
    ),
    Command(
        "backfill",
        "Download and ingest the GH Archive hours that are not stored yet.",
        "flows.settings.backfill:BackfillSettings",
        "flows.backfill:backfill",
        positional=("first_month", "last_month"),
    ),
    Command(
        "refresh",
        "Bring in what is new, then forecast events and popularity.",
        "flows.settings.refresh:RefreshSettings",
        "flows.refresh:refresh",
        positional=("data",),
    ),
    Command(
        "serve",
        "Start the Prefect UI, from which to run, schedule and retry the other commands.",
        "flows.settings.serve:ServeSettings",
        "flows.serve:serve",
        server=False,
    ),
    Command(
        "status",
        "Show what is stored and where the gaps are.",
        "flows.settings.status:StatusSettings",
        "flows.status:status",
        server=False,
    ),
    Command(
        "export",
        "Write the stored events to a Parquet or CSV file.",
        "flows.settings.export:ExportSettings",
        "flows.export:export",
        positional=("file",),
        server=False,
    ),
    Command(
        "repair",
        "Make a store usable again that lost its catalog or some of its files.",
        "flows.settings.base:WorkspaceSettings",
        "flows.repair:repair",
        server=False,
    ),
    Command(
        "clean",
        "Free the space of old cached results. The store and past forecasts stay.",
        "flows.settings.clean:CleanSettings",
        "flows.clean:clean",
        server=False,
    ),
]
