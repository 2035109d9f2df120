"""The entry point: parses the command line, runs one command and prints its outcome."""

import gc
import importlib.metadata
import pkgutil
import signal
import sys
import warnings
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any

from cyclopts import App, CycloptsError

from flows.cli.commands import COMMANDS, GROUPS, Command
from flows.cli.outcome import printable

INTERRUPTED = 130


def main() -> None:
    """Run the command that the program's arguments name, and exit with its status."""
    if not sys.warnoptions:
        warnings.simplefilter("ignore")
    # `kill` stops a command as Ctrl-C does: its workers and its server end with it.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Importing Prefect and torch makes millions of lasting objects; look among them less often.
    gc.set_threshold(50_000)
    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)


def run(arguments: Sequence[str]) -> int:
    """Run one command line and return its exit status."""
    try:
        return _app(arguments)(arguments) or 0
    except CycloptsError as error:
        return _fail(f"{error} See --help.", status=2)
    except KeyboardInterrupt:
        return _fail("Interrupted. Run the command again to go on from here.", INTERRUPTED)
    except Exception as error:
        from tasks.runtime.failure import explain

        if message := explain(error):
            return _fail(message, status=1)
        raise


def _fail(message: str, status: int) -> int:
    print(f"Error: {printable(message)}", file=sys.stderr)
    return status


def _app(arguments: Sequence[str]) -> App:
    app = App(
        name="gitevolve",
        help="Forecasts what will happen next in GitHub repositories, and how far to trust that.",
        version=lambda: importlib.metadata.version("gitevolve"),
        help_format="plaintext",
        print_error=False,
        exit_on_error=False,
        suppress_keyboard_interrupt=False,
        result_action="return_value",
    )
    for place, command in enumerate(COMMANDS):
        *group, name = words = command.name.split()
        if group and group[0] not in app:
            app.command(App(name=group[0], help=GROUPS[group[0]], sort_key=place))
        chosen = list(arguments[: len(words)]) == words
        (app[group[0]] if group else app).command(
            _function(command) if chosen else lambda: None,
            name=name,
            help=command.summary,
            sort_key=place,
        )
    return app


def _function(command: Command) -> Callable[..., int]:
    """Return what cyclopts calls, with a signature made from the command's settings."""
    from flows.cli.options import Options

    options = Options(pkgutil.resolve_name(command.settings), command.positional)
    signature = options.signature()

    def function(*args: Any, **kwargs: Any) -> int:
        given = signature.bind(*args, **kwargs).arguments
        return _execute(command, options.settings(given), given.get("verbose", False))

    function.__signature__ = signature  # type: ignore[attr-defined]
    function.__annotations__ = {p.name: p.annotation for p in signature.parameters.values()}
    return function


def _execute(command: Command, settings: Any, verbose: bool) -> int:
    from flows.cli.display import show
    from flows.cli.progress import showing_progress
    from flows.cli.summaries import summary_of
    from flows.server.connection import connected
    from flows.settings.base import absolute

    settings = settings.with_paths(absolute)
    with connected(settings.space) if command.server else nullcontext(lambda: None) as wait:
        with showing_progress():
            # A server that had to be started comes up while this imports.
            function = pkgutil.resolve_name(command.run)
            wait()
            # A flow takes each setting as a parameter of its own.
            is_flow = hasattr(function, "fn")
            result = function(**dict(settings)) if is_flow else function(settings)
        outcome = summary_of(function.__module__, result)
        show(outcome, verbose)
    return outcome.exit_status


if __name__ == "__main__":
    main()
