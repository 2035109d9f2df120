"""`check`: from a lock file to the dependencies whose development may stop."""

from dataclasses import replace
from datetime import UTC, date, datetime

from flows.cli.summaries.check import as_markdown
from flows.report import remarks
from flows.runtime.flow import command_flow
from flows.runtime.output import deliver, output_folder
from flows.settings.check import CheckSettings
from flows.watch import watch_development
from storage.cohort import Cohort
from storage.days import choose_origin, midnight
from storage.dependencies.config import config_files, read_config
from storage.dependencies.past_checks import PastChecks
from storage.errors import InputError
from storage.git.update import RepoStatus
from storage.store.store import Store
from storage.workspace import REPORT
from tasks.check.alerts import announce
from tasks.check.changes import mark_new, to_remember
from tasks.check.files import DOCUMENT, write_results
from tasks.check.findings import Finding, accept, fetched_findings, stored_findings
from tasks.check.gate import judge
from tasks.check.identities import store_keys
from tasks.check.project import Project, read_project
from tasks.check.results import Checked
from tasks.git import update_repos
from tasks.history import data_end, select_history
from tasks.report.check import report_check
from tasks.runtime.result import Result
from tasks.watch.results import Watched


@command_flow
def check(settings: CheckSettings) -> Checked:
    """Link dependencies to repositories, bring those up to date, and say which are at risk."""
    space, today = settings.space, datetime.now(UTC).date()
    if not (settings.files or Store(space).exists()):
        raise InputError(
            "There is nothing to check. Give a lock file, a project folder, or a file that lists "
            "repositories, as in `gitevolve check .`. Without one, only the store is read."
        )
    config = read_config([settings.config] if settings.config else config_files(settings.files))
    project, statuses, notes = Project(), [], []
    if settings.files:
        lookup_url = settings.lookup_url if settings.lookup else None
        project = read_project(space, settings.files, config, lookup_url)
    if project.repositories:
        updated = update_repos(space, project.repositories, settings.api_url, settings.token_secret)
        statuses, notes = updated.repos, updated.notes

    as_of = settings.origin or today
    origin, history, watched = _watch(settings, statuses, as_of)
    findings = _findings(settings, watched, project, statuses, as_of)
    findings, idle_entries = accept(findings, config.accepted, today)
    past_checks = PastChecks.of(space, settings.files, settings.cohort)
    previous = past_checks.latest(origin)
    checked = Checked(
        origin=origin,
        project=project,
        findings=mark_new(findings, previous),
        history=history,
        watched=watched,
        gate=settings.fail_on and judge(settings.fail_on, findings, project.links),
        previous_origin=previous.origin if previous else None,
        notes=[*project.notes, *idle_entries, *notes],
    )
    folder = output_folder(settings, "check")
    files = write_results(checked, as_markdown(checked), folder)
    report = report_check(folder / DOCUMENT, history, watched, remarks(space, checked.notes))
    files += deliver([*(watched.files if watched else []), report / REPORT], folder, settings)
    checked = replace(checked, files=files)
    announce(checked, subject=past_checks.folder.name)
    # Last of all, so that a run that fails on the way does not swallow an alert.
    past_checks.save(to_remember(findings, previous, origin))
    return checked


def _watch(
    settings: CheckSettings, statuses: list[RepoStatus], as_of: date
) -> tuple[date, Result | None, Watched | None]:
    """Return the origin, the history and the watchlist, or only the first if there is no event."""
    store, seed, cohort = Store(settings.space), settings.seed, settings.cohort
    if settings.files:
        cohort = Cohort(repo=[status.repo for status in statuses])
        if not store.exists() or len(store.absent(cohort, midnight(as_of))) == len(statuses):
            return as_of, None, None
    stored = store.drop_unknown_repos(cohort)
    end = data_end(settings.space, stored, seed)
    origin = choose_origin(settings.origin, end)
    history = select_history(settings.space, stored, origin, seed=seed)
    gone = [status.repo for status in statuses if status.state == "gone"]
    watched = watch_development(
        settings.space, cohort, history, origin, end, seed, settings.weights, gone=gone
    )
    return origin.date(), history, watched


def _findings(
    settings: CheckSettings,
    watched: Watched | None,
    project: Project,
    statuses: list[RepoStatus],
    as_of: date,
) -> list[Finding]:
    if not watched:
        return fetched_findings(None, project.links, statuses, {}, as_of)
    if not settings.files:
        return stored_findings(watched.rows, as_of)
    keys = store_keys(Store(settings.space), [status.repo for status in statuses])
    return fetched_findings(watched.rows, project.links, statuses, keys, as_of)
