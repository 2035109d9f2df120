"""An archive on the loopback interface, which serves a folder and misbehaves on request."""

import hashlib
import threading
import time
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

NO_SUCH_KEY = b"<?xml version='1.0'?><Error><Code>NoSuchKey</Code></Error>"


@dataclass(frozen=True)
class Request:
    hour: str
    status: int
    time: float


def answer(status, body=b"", **headers):
    """A fault: this answer in place of the file."""
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return lambda handler, content: handler.send(status, body, named)


def cut_connection(handler, content):
    handler.send(200, content[: len(content) // 2], {"Content-Length": len(content)})


def cut_file(handler, content):
    handler.send(200, content[:-12], {})


def hang_up(handler, content):
    handler.server.requests.append(Request(handler.hour, 0, time.monotonic()))


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.rpartition("/")[2]
        self.hour = name.removesuffix(".json.gz")
        path = self.server.folder / name
        content = path.read_bytes() if path.is_file() else None
        if faults := self.server.faults[self.hour]:
            faults.pop(0)(self, content)
        else:
            self.serve(content)

    def serve(self, content):
        if content is None:
            return self.send(404, NO_SUCH_KEY, {})
        etag = f'"{hashlib.md5(content).hexdigest()}"'
        if self.headers["If-None-Match"] == etag:
            return self.send(304, b"", {"ETag": etag})
        return self.send(200, content, {"ETag": etag})

    def send(self, status, body, headers):
        self.server.requests.append(Request(self.hour, status, time.monotonic()))
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class Archive(ThreadingHTTPServer):
    """`faults["2023-01-01-5"]` lists what the next requests for that hour get, one each."""

    request_queue_size = 64

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder = folder
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.faults = defaultdict(list)

    def asked(self):
        """The hours requested since the last call, sorted."""
        hours = sorted(request.hour for request in self.requests)
        self.requests.clear()
        return hours


@contextmanager
def archive_server(folder):
    with Archive(folder) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
