"""`gitevolve serve` in a process of its own, and a plain HTTP client for its API."""

import re
import signal
import subprocess

import httpx
import psutil

from tests.programs import GITEVOLVE, without_server
from tests.waiting import eventually, has_ended

FINAL = ("COMPLETED", "FAILED", "CRASHED", "CANCELLED")


class Served:
    def __init__(self, folder):
        self.folder = folder
        self.workspace = folder / "workspace"
        self.process = None

    def start(self, *options, password=None, **environment):
        if password:
            environment["PREFECT_SERVER_API_AUTH_STRING"] = password
        with (self.folder / "serve.log").open("w") as log:
            self.process = subprocess.Popen(
                [GITEVOLVE, "serve", "--workspace", "workspace", "--port", "0", *options],
                cwd=self.folder,
                env=without_server() | environment,
                stdout=log,
                stderr=log,
            )
        eventually(lambda: "Ctrl-C" in self.output or self.process.poll() is not None)
        assert self.process.poll() is None, self.output
        self.address = re.search(r"Open (\S+)", self.output)[1]
        self.auth = tuple(password.split(":")) if password else None

    def stop(self):
        """As Ctrl-C does. Returns the exit status, once nothing that it started is left."""
        if self.process.poll() is None:
            children = self.descendants()
            self.process.send_signal(signal.SIGINT)
            self.process.wait(120)
            eventually(lambda: all(has_ended(child.pid) for child in children))
        return self.process.returncode

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    @property
    def output(self):
        return (self.folder / "serve.log").read_text()

    def api(self, method, path, **body):
        url = f"{self.address}/api{path}"
        answer = httpx.request(method, url, json=body or None, auth=self.auth, timeout=120)
        assert answer.is_success, answer.text
        return answer.json() if answer.content else None

    def deployment(self, name):
        return self.api("GET", f"/deployments/name/{name}/{name}")

    def run(self, name, state=None, **parameters):
        path = f"/deployments/{self.deployment(name)['id']}/create_flow_run"
        return self.api("POST", path, parameters=parameters, state=state)["id"]

    def runs(self, **filters):
        return self.api("POST", "/flow_runs/filter", flow_runs=filters)

    def finished(self, run):
        eventually(lambda: self.api("GET", f"/flow_runs/{run}")["state_type"] in FINAL)
        return self.api("GET", f"/flow_runs/{run}")

    def tasks(self, run):
        return self.api("POST", "/task_runs/filter", flow_runs={"id": {"any_": [run]}})
