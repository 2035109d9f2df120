"""A loopback stand-in for two calls of deps.dev's API v3, written from its protocol definition."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote


class DepsDev:
    """`asked` lists the paths requested. A `status` other than 200 is given to every request."""

    def __init__(self):
        self.packages, self.asked, self.status = {}, [], 200
        self.content_type = "text/plain"
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.service = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._http.shutdown()
        self._http.server_close()

    def publish(self, system, name, version, project=None, attested=None, links=()):
        """The version that is published last is the default one."""
        provenances = {project: "UNVERIFIED_METADATA", attested: "SLSA_ATTESTATION"}
        self.packages.setdefault((system, name), {})[version] = {
            "versionKey": {"system": system.upper(), "name": name, "version": version},
            "links": [{"label": label, "url": url} for label, url in links],
            "relatedProjects": [
                {
                    "projectKey": {"id": key},
                    "relationProvenance": how,
                    "relationType": "SOURCE_REPO",
                }
                for key, how in provenances.items()
                if key
            ],
        }

    def answer(self, path):
        match [unquote(part) for part in path.split("/")]:
            case ["", "v3", "systems", system, "packages", name, "versions", version]:
                return self.packages.get((system, name), {}).get(version)
            case ["", "v3", "systems", system, "packages", name] if (system, name) in self.packages:
                *older, newest = (
                    each["versionKey"] for each in self.packages[system, name].values()
                )
                versions = [
                    {"versionKey": key, "isDefault": key is newest} for key in [newest, *older]
                ]
                return {"versions": versions}
        return None


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        service = self.server.service
        service.asked.append(self.path)
        answer = service.answer(self.path)
        self.send_response(service.status if service.status != 200 or answer else 404)
        self.send_header("Content-Type", service.content_type)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode() if answer else b"package not found")

    def log_message(self, *arguments):
        pass
