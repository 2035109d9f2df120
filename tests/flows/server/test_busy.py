import pytest
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route
from starlette.testclient import TestClient

from flows.server import busy


@pytest.mark.parametrize(("refusals", "status"), [(0, 201), (2, 201), (3, 503)])
def test_a_request_is_repeated_whole_while_the_database_is_busy(refusals, status, monkeypatch):
    monkeypatch.setattr(busy, "SECONDS_TO_PAUSE", (0, 0))
    bodies = []

    async def create(request):
        bodies.append(await request.body())
        if len(bodies) <= refusals:
            raise RuntimeError("database is locked")
        return Response(status_code=201)

    app = Starlette(
        routes=[Route("/", create, methods=["POST"])],
        exception_handlers={Exception: lambda *_: Response(status_code=503)},
    )
    assert TestClient(busy.repeating_when_busy(app)).post("/", content="run").status_code == status
    assert bodies == [b"run"] * min(refusals + 1, 3)
