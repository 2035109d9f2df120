"""The manual's command lines are all valid, and those that need no network run."""

import re
import shlex
from datetime import date
from pathlib import Path

import polars as pl
import pytest

from flows.cli import main
from flows.cli.commands import COMMANDS
from storage.cohort import save_cohort
from storage.synthetic.activity import generate
from storage.synthetic.files import write_archive
from tests.models.popularity.panels import drifting, table_of
from tests.storage.git.hosting import Repo

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# Their commands are for large data sets.
MEASUREMENTS = ("benchmarks.md", "papers.md")
# A baseline stands in for the models, which take minutes and have tests of their own.
RUN_WITH = {
    "ingest": {},
    "profiles import": {},
    "status": {},
    "export": {},
    "simulate": {"model": "replay", "paths": 2},
    "evaluate": {"model": ["replay"], "paths": 2, "windows": 1},
    "popularity": {"model": ["last"]},
    "clean": {},
}
REPOS = ["pola-rs/polars", "astral-sh/uv", "tidyverse/ellmer", "rstudio/shiny", "rstudio/gt"]


def command_lines(page):
    """Those in blocks of shell, and those in the text that have an option."""
    text = page.read_text()
    blocks = "\n".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)).replace("\\\n", "")
    lines = re.findall(r"^(?:\w+=\S+ )*gitevolve (.*)", blocks, re.MULTILINE)
    lines += re.findall(r"`gitevolve ([^`]* --(?!help)[^`]*)`", text)
    return [shlex.split(line, comments=True) for line in lines]


def parsed(words):
    found = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(main, "_execute", lambda *request: found.append(request))
        assert main.run(words) == 0, words
    return found[0]


def test_every_command_line_is_valid_and_every_command_has_one():
    used = {parsed(words)[0] for page in PAGES for words in command_lines(page)}
    assert used == set(COMMANDS)


def write_inputs(workspace):
    """The files and cohorts that the examples name."""
    events = generate(len(REPOS), 550, start=date(2025, 1, 1), events=3000)
    rank = pl.col("repo").rank("dense") % len(REPOS)
    events = events.with_columns(repo=rank.replace_strict(dict(enumerate(REPOS))))
    table = events.select("repo", "type", "action", "actor", "created_at")
    Path("exports").mkdir()
    table.write_csv("events.csv")
    Path("coverage.csv").write_text(
        f"repo,type,first_day,last_day\n{REPOS[0]},,2025-01-01,2026-07-04"
    )
    in_may = pl.col("created_at").dt.date().is_between(date(2026, 5, 1), date(2026, 5, 16))
    table.filter(in_may).with_columns(path=0).write_parquet("my-paths.parquet")
    table.write_parquet("exports/events.parquet")
    table.with_columns(pl.col("created_at").dt.offset_by("-1y")).head(99).write_csv("result.csv")
    hour, *_ = write_archive(generate(3, 1, start=date(2015, 1, 1)), Path("hours"), hourly=True)
    hour.rename("2015-01-01-15.json.gz")
    table_of(drifting(2, 150)).write_csv("counts.csv")
    pl.DataFrame({"repo": REPOS, "language": "R"}).write_csv("repos.csv")
    Path("users.csv").write_text("login,followers\nsomeone,1\n")
    Path("dependencies.txt").write_text("\n".join(REPOS))
    Repo(Path("src/app.git")).commit(events["created_at"].min())
    save_cohort(workspace, "cve", REPOS)


@pytest.mark.usefixtures("in_process")
def test_the_offline_examples_run(cli, monkeypatch):
    write_inputs(cli.workspace)
    Path("mysql-2019-06-01").mkdir()
    Path("mysql-2019-06-01/users.csv").write_text(Path("users.csv").read_text())
    lines = {
        parsed(words)[1].model_dump_json(): words
        for page in PAGES
        if page.name not in MEASUREMENTS
        for words in command_lines(page)
        if "--cluster" not in words
    }

    def execute(command, settings, verbose, really=main._execute):
        really(command, settings.model_copy(update=RUN_WITH[command.name]), verbose)

    monkeypatch.setattr(main, "_execute", execute)
    for name in RUN_WITH:
        examples = [words for words in lines.values() if shlex.join(words).startswith(name)]
        assert examples, name
        for words in examples:
            ran = cli(*words)
            if "model" in RUN_WITH[name]:
                assert Path(ran.out.splitlines()[-1].removeprefix("Wrote ")).suffix == ".html"


def test_every_link_leads_to_a_file_and_the_readme_lists_every_page():
    linked = {
        page: {page.parent / to for to in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())}
        for page in PAGES
    }
    broken = [target for targets in linked.values() for target in targets if not target.exists()]
    assert not broken
    assert linked[PAGES[0]] >= set(PAGES[1:])
