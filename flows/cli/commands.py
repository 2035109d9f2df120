"""The table of commands. Nothing named here is imported until its command is chosen."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Command:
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
        "clean",
        "Free the space of old cached results. The store and past forecasts stay.",
        "flows.settings.clean:CleanSettings",
        "flows.clean:clean",
        server=False,
    ),
]
