"""Made-up git repositories, and a loopback host that serves them through `git http-backend`."""

import os
import subprocess
import threading
import time
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

ISOLATED = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def git(folder, *arguments, stdin=None, **variables):
    command = ["git", "-C", folder, *arguments]
    environment = os.environ | ISOLATED | variables
    done = subprocess.run(command, input=stdin, env=environment, capture_output=True, check=True)
    return done.stdout.decode().strip()


def signed(who, when):
    """`who` is a name, or `Name <address>`. `when` is a moment, or seconds since 1970."""
    if "<" not in who:
        who = f"{who} <{who.lower().replace(' ', '.')}@people.example>"
    return f"{who} {int(when.timestamp()) if isinstance(when, datetime) else when} +0000"


class Repo:
    def __init__(self, path):
        self.path = path
        path.mkdir(parents=True)
        git(path, "init", "--bare", "--template=", "--initial-branch=main")
        self.tips = {}

    def commit(self, when, author="Ann Lee", **options):
        """Returns the commit's id."""
        return self.commits([(when, author)], **options)

    def commits(
        self,
        history,
        branch="main",
        parent=None,
        merge=None,
        committer=None,
        written=None,
        tag_every=0,
    ):
        """Adds (when, author) pairs, oldest first. Another `parent` makes it a force push."""
        parent, lines = parent or self.tips.get(branch), []
        for number, (when, author) in enumerate(history, start=1):
            lines += [
                f"commit refs/heads/{branch}",
                "mark :1",
                f"author {signed(author, written or when)}",
            ]
            lines += [f"committer {signed(committer or author, when)}", "data 6", "Change"]
            lines += [f"from {parent}"] * bool(parent) + [f"merge {merge}"] * bool(merge)
            lines += ["M 644 inline file.txt", "data <<END", str(when), "END"]
            if tag_every and number % tag_every == 0:
                lines += [f"reset refs/tags/v{number}", "from :1"]
            parent = None
        self._load(lines)
        self.tips[branch] = git(self.path, "rev-parse", branch)
        return self.tips[branch]

    def tag(self, name, when, branch="main"):
        tagger = f"tagger {signed('Ann Lee', when)}"
        self._load([f"tag {name}", f"from {self.tips[branch]}", tagger, "data 0"])

    def _load(self, lines):
        git(self.path, "fast-import", "--force", "--quiet", stdin="\n".join([*lines, ""]).encode())


class GitHost:
    """With `environment` set, git asks this host for all that is on github.com or git.example."""

    def __init__(self, folder, delay=0.0):
        self.root, self.delay = folder / "hosted", delay
        self.requests = []
        self.intercept = lambda path: None  # may return a status, or "hang"
        self.closing = threading.Event()
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.host = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        self.environment = ISOLATED | {"GIT_CONFIG_COUNT": "2", "no_proxy": "127.0.0.1"}
        for n, host in enumerate(["github.com", "git.example"]):
            self.environment[f"GIT_CONFIG_KEY_{n}"] = f"url.{self.url}/.insteadOf"
            self.environment[f"GIT_CONFIG_VALUE_{n}"] = f"https://{host}/"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()

    def repo(self, name):
        return Repo(self.root / f"{name}.git")


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        host, url = self.server.host, urlsplit(self.path)
        host.requests.append(url.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        time.sleep(host.delay)
        # As on GitHub, a repository that does not exist asks for credentials.
        exists = (host.root / f"{url.path[1:].partition('.git/')[0]}.git").exists()
        status = host.intercept(url.path) or (200 if exists else 401)
        if status == "hang":
            host.closing.wait()
            return
        self.send_response(status)
        if status != 200:
            self.send_header("WWW-Authenticate", "Basic")
            self.end_headers()
            return
        self.flush_headers()
        request = {
            "GIT_PROJECT_ROOT": str(host.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "REQUEST_METHOD": self.command,
            "PATH_INFO": url.path,
            "QUERY_STRING": url.query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        backend = ["git", "-c", "uploadpack.allowFilter=true", "http-backend"]
        environment = {"PATH": os.environ["PATH"]} | ISOLATED | request
        self.wfile.write(
            subprocess.run(backend, input=sent, env=environment, capture_output=True).stdout
        )

    do_POST = do_GET

    def log_message(self, *arguments):
        pass
