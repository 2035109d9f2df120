"""Makes changes to deployments, such as Submit, wait their turn for the SQLite database.

Prefect begins them as readers, and SQLite fails a reader at once if it cannot become the writer.
The server then answers 503, which Prefect's Python client repeats but its UI shows as an error.
"""

from contextvars import ContextVar
from typing import Any

from flows.server.guard import Application

_is_writing = ContextVar("is_writing", default=False)


def waiting_for_the_database(app: Application) -> Application:
    """Wrap the server so that these requests take the write lock first, and so can wait for it."""
    from sqlalchemy import Engine, event

    @event.listens_for(Engine, "before_cursor_execute", retval=True, named=True)
    def begin_as_writer(statement: str, parameters: Any, **_: Any) -> tuple[str, Any]:
        is_raised = _is_writing.get() and statement == "BEGIN DEFERRED"
        return "BEGIN IMMEDIATE" if is_raised else statement, parameters

    async def patient(scope: Any, receive: Any, send: Any) -> None:
        token = _is_writing.set(scope.get("path", "").startswith("/api/deployments"))
        try:
            await app(scope, receive, send)
        finally:
            _is_writing.reset(token)

    return patient
