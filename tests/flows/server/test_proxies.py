import os
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import httpx
import pytest

from flows.server.connection import connected
from storage.workspace import Workspace


class Healthy(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()


class Proxy(BaseHTTPRequestHandler):
    """Has no method, so it answers every request with an error."""


@pytest.fixture
def address_of():
    servers = []

    def start(handler):
        servers.append(HTTPServer(("127.0.0.1", 0), handler))
        Thread(target=servers[-1].serve_forever, args=[0.01], daemon=True).start()
        return f"127.0.0.1:{servers[-1].server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.mark.parametrize("scheme", ["http", "socks"])
def test_a_users_server_on_this_machine_is_reached_past_a_proxy(
    address_of, monkeypatch, tmp_path, scheme
):
    api, proxy = f"http://{address_of(Healthy)}/api", f"{scheme}://{address_of(Proxy)}"
    monkeypatch.setattr(os, "environ", {"PREFECT_API_URL": api, "ALL_PROXY": proxy})
    with connected(Workspace(tmp_path)):
        assert httpx.get(api).status_code == 200


def test_a_server_elsewhere_is_still_left_to_the_proxy(monkeypatch, tmp_path):
    monkeypatch.setattr(os, "environ", {"PREFECT_API_URL": "https://prefect.invalid/api"})
    with connected(Workspace(tmp_path)):
        assert "no_proxy" not in os.environ
