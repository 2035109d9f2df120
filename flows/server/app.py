"""The process of a workspace's Prefect server. It ends when its standard input closes."""

import gc
import os
import socket
import sys
import threading
from pathlib import Path
from typing import Any

from flows.server import database
from flows.server.busy import waiting_for_the_database
from flows.server.guard import only_own_pages
from flows.server.process import PASSWORD
from flows.server.reports import with_reports


def main() -> None:
    """Serve on the socket, and as the kind of server, that the command line names."""
    # Importing makes millions of objects that all stay; collecting among them is wasted time.
    gc.disable()
    import uvicorn
    from prefect.server.api.server import create_app

    listener = socket.socket(fileno=int(sys.argv[1]))
    database.prepare(Path.cwd())
    app: Any = create_app(ephemeral=sys.argv[2] == "temporary")
    password = os.environ.get(PASSWORD)
    if sys.argv[2] != "temporary":
        app = waiting_for_the_database(app)
        # Not the working directory's parent, which is elsewhere if `prefect` is a symbolic link.
        app = with_reports(app, Path(os.environ["PREFECT_HOME"]).parent, password)
    if not password:
        app = only_own_pages(app)
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=3))
    gc.freeze()
    gc.enable()

    def stop_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        server.should_exit = True

    threading.Thread(target=stop_with_parent, daemon=True).start()
    server.run([listener])
    # All is stored by now, and the command is waiting: skip the interpreter's slow teardown.
    os._exit(0)


if __name__ == "__main__":
    main()
