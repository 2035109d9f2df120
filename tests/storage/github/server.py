"""A loopback stand-in for GitHub's REST and GraphQL APIs, written from their documentation."""

import re
import sys
import threading
import time
import zlib
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import msgspec

from tests.storage.github.world import NOW

ROOT = "/api/v3"
NOT_FOUND = 404, {"message": "Not Found"}, {}
SERVER_ERROR = 502, {"message": "Server Error"}, {}
SECONDARY = {"message": "You have exceeded a secondary rate limit. Please wait a few minutes."}


@dataclass
class Request:
    path: str
    query: dict
    headers: dict
    body: dict | None


class GitHub:
    """Its clock runs from `now`, and `sleep` moves it on without taking any time."""

    def __init__(self, now=NOW):
        self.repos, self.users, self.redirects = {}, {}, {}
        self.requests, self.slept = [], []
        self.intercept = lambda request: None  # may return (status, body, headers)
        self.limits = {"core": (5000, 3600), "search": (30, 60), "graphql": (5000, 3600)}
        self.depth = None  # pages after which a list stops
        self.silent_cap = False
        self.order = None  # (field, descending) for issues and comments, whatever is asked for
        self.too_early = 0  # requests that came while the client had been told to wait
        self._used, self._resets, self._blocked_until = Counter(), {}, now
        self._base, self._started = now, time.monotonic()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.github = self
        self._http.handle_error = self._handle_error
        self.crashes = []
        self.url = f"http://127.0.0.1:{self._http.server_port}{ROOT}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._http.shutdown()
        self._http.server_close()
        assert not self.crashes

    def _handle_error(self, *_):
        if not isinstance(sys.exception(), ConnectionError):
            self.crashes.append(sys.exception())

    def now(self):
        return self._base + timedelta(seconds=int(time.monotonic() - self._started))

    def sleep(self, seconds):
        self.slept.append(seconds)
        self._started -= seconds

    def host(self, repo):
        self.repos[repo.id] = repo
        return repo

    def rename(self, repo, name):
        self.redirects[repo.name.lower()] = repo.id
        repo.name = name

    def slow_down(self, seconds=None):
        """The answer of the secondary limit, which without a header means a minute."""
        self._blocked_until = self.now() + timedelta(seconds=seconds or 60)
        return 403, SECONDARY, {"Retry-After": seconds} if seconds else {}

    def answer(self, request):
        self.requests.append(request)
        resource = next((r for r in ("search", "graphql") if f"/{r}" in request.path), "core")
        limit, period = self.limits[resource]
        if self.now() >= self._resets.get(resource, self._base):
            self._used[resource] = 0
            self._resets[resource] = self.now() + timedelta(seconds=period)
        if self.now() < self._blocked_until:
            self.too_early += 1
            return 403, SECONDARY, {}
        self._used[resource] += 1
        if self._used[resource] <= limit:
            status, body, headers = self.intercept(request) or self._route(request)
        elif resource == "graphql":
            status, body, headers = 200, {"errors": [{"type": "RATE_LIMITED", "message": ""}]}, {}
        else:
            status, body, headers = 403, {"message": "API rate limit exceeded"}, {}
        limits = {
            "X-RateLimit-Limit": limit,
            "X-RateLimit-Remaining": max(limit - self._used[resource], 0),
            "X-RateLimit-Reset": int(self._resets[resource].timestamp()),
        }
        return status, body, limits | headers

    def use_up(self, resource):
        """As another program with the same token would."""
        self._used[resource] = self.limits[resource][0]

    def _route(self, request):
        if request.path == "/api/graphql":
            return self._graphql(request)
        path = request.path.removeprefix(ROOT)
        if path == "/search/repositories":
            return self._search(request)
        if match := re.fullmatch(r"/(orgs|users)/([^/]+)/repos", path):
            profiles = [repo.profile() for repo in self.repos.values()]
            owned = [p for p in profiles if p["owner"]["login"].lower() == match[2].lower()]
            if not owned or (match[1] == "orgs" and owned[0]["owner"]["type"] == "User"):
                return NOT_FOUND
            return self._page(request, path, owned)
        match = re.fullmatch(r"/(?:repos/([^/]+/[^/]+)|repositories/(\d+))(/.*)?", path)
        name, rest = (match[1] or "").lower(), match[3] or ""
        for repo in self.repos.values():
            if repo.name.lower() == name or str(repo.id) == match[2]:
                return self._list(request, repo, rest[1:]) if rest else (200, repo.profile(), {})
        if self.redirects.get(name) in self.repos:
            target = f"/repositories/{self.redirects[name]}{rest}?{urlencode(request.query)}"
            return 301, {"message": "Moved Permanently"}, {"Location": self.url + target}
        return NOT_FOUND

    def _list(self, request, repo, name):
        if name in repo.refusals:
            status = repo.refusals[name]
            return status, [] if status == 200 else {"message": "Not for you"}, {}
        query, most = request.query, 100
        since = datetime.fromisoformat(query.get("since", "2000-01-01T00:00:00Z"))
        if name == "stargazers/history":
            entries, most = list(repo.star_weeks(self.now())), 30
        elif name == "forks":
            entries = _by(repo.forks, "created_at", query.get("sort") != "oldest")
        elif name == "activity":
            entries = _by(repo.activity, "timestamp", query.get("direction") != "asc")
        elif name == "commits":
            if not repo.commits:
                return 409, {"message": "Git Repository is empty."}, {}
            until = datetime.fromisoformat(query["until"])
            entries = _by([c for c in repo.commits if since <= c["at"] <= until], "at", True)
        else:
            entries = {
                "issues": [i for i in repo.issues if "state" in query or not i["closed_at"]],
                "issues/comments": repo.comments,
                "pulls/comments": repo.review_comments,
            }[name]
            entries = [entry for entry in entries if entry["updated_at"] > since]
            order = query.get("sort", "created") + "_at"
            entries = _by(entries, *(self.order or (order, query.get("direction") != "asc")))
        return self._page(request, f"/repositories/{repo.id}/{name}", entries, most)

    def _page(self, request, path, entries, most=100):
        size = min(int(request.query.get("per_page", 30)), most)
        number = int(request.query.get("page", 1))
        depth = self.depth if most == 100 else None
        if depth and number > depth:
            return 422, {"message": "Pagination is limited for this resource."}, {}
        headers = {}
        if number * size < len(entries) and not (self.silent_cap and number == depth):
            query = urlencode(request.query | {"page": number + 1})
            headers["Link"] = f'<{self.url}{path}?{query}>; rel="next"'
        return 200, entries[(number - 1) * size : number * size], headers

    def _search(self, request):
        terms = request.query["q"].split()
        (created,) = [term.removeprefix("created:") for term in terms if "created:" in term]
        first, last = map(datetime.fromisoformat, created.split(".."))
        words = [term.lower() for term in terms if ":" not in term]
        if not words:
            return 422, {"message": "Validation Failed", "errors": [{"message": "No words"}]}, {}
        profiles = [r.profile() for r in self.repos.values() if first <= r.created_at <= last]
        matches = [
            p
            for p in profiles
            if all(word in f"{p['full_name']} {p['description']}".lower() for word in words)
        ]
        status, items, headers = self._page(request, "/search/repositories", matches[:1000])
        body = {"total_count": len(matches), "incomplete_results": False, "items": items}
        return status, body, headers

    def _graphql(self, request):
        if "authorization" not in request.headers:
            return 401, {"message": "This endpoint requires you to be authenticated."}, {}
        variables, data, errors = request.body["variables"], {}, []
        pattern = r"(\w+): repositoryOwner\(login: \$(\w+)\).*?first: (\d+), after: \$(\w+)"
        for alias, login, size, after in re.findall(pattern, request.body["query"], re.DOTALL):
            user = self.users.get(variables[login])
            if user is None:
                data[alias] = None
                errors.append({"type": "NOT_FOUND", "path": [alias], "message": "Not resolved"})
                continue
            start = int(variables[after] or 0)
            end, repos = start + int(size), user["repos"]
            data[alias] = {
                "__typename": "User",
                "databaseId": zlib.crc32(variables[login].encode()),
                "location": user.get("location"),
                "followers": {"totalCount": user.get("followers", 0)},
                "following": {"totalCount": user.get("following", 0)},
                "repositories": {
                    "totalCount": len(repos),
                    "pageInfo": {"hasNextPage": end < len(repos), "endCursor": str(end)},
                    "nodes": [{"stargazerCount": s, "forkCount": f} for s, f in repos[start:end]],
                },
            }
        pattern = r"(\w+): repository\(owner: \$(\w+), name: \$(\w+)\)"
        by_name = {repo.name.lower(): repo.id for repo in self.repos.values()}
        for alias, owner, name in re.findall(pattern, request.body["query"]):
            asked = f"{variables[owner]}/{variables[name]}".lower()
            repo = self.repos.get((self.redirects | by_name).get(asked))
            data[alias] = repo and repo.standing()
            if not repo:
                errors.append({"type": "NOT_FOUND", "path": [alias], "message": "Not resolved"})
        return 200, {"data": data} | ({"errors": errors} if errors else {}), {}


def _by(entries, key, descending):
    return sorted(entries, key=lambda entry: entry[key] or NOW, reverse=descending)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        github, url = self.server.github, urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, body, headers = github.answer(
            Request(
                url.path,
                dict(parse_qsl(url.query)),
                {name.lower(): value for name, value in self.headers.items()},
                msgspec.json.decode(sent) if sent else None,
            )
        )
        if status is None:  # the connection drops
            self.close_connection = True
            return
        content = body if isinstance(body, bytes) else msgspec.json.encode(body)
        self.send_response_only(status)
        usual = {"Date": format_datetime(github.now(), usegmt=True), "Content-Length": len(content)}
        for name, value in (usual | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_GET
