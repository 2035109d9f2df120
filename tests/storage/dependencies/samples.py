"""A small file of each kind, laid out as its tool writes it, and what each one holds."""

import json

REQUIREMENTS = r"""# The application's needs
--index-url https://mirror.example.org/simple
Web_Kit[fast]==2.1.0 ; python_version >= "3.9" \
    --hash=sha256:0123 \
    --hash=sha256:4567
tables>=1,<2  # not 2 yet
forked @ git+https://token@github.com/acme/forked.git@v1#subdirectory=lib
-e git+ssh://git@git.example.org/team/inhouse.git@main#egg=inhouse
-e ./libs/mine
"""

PYPROJECT = """
[project]
name = "app"
dependencies = ["Web_Kit>=2", "forked", "inhouse"]
optional-dependencies = { all = ["app[fast]"], fast = ["speedup==1.0"] }

[dependency-groups]
dev = ["checker", { include-group = "docs" }]

[tool.uv.sources]
forked = { git = "https://github.com/acme/forked", tag = "v1" }
inhouse = { index = "company" }
"""

UV_LOCK = """version = 1
requires-python = ">=3.11"

[[package]]
name = "app"
version = "0.1.0"
source = { editable = "." }
dependencies = [{ name = "web-kit" }, { name = "inhouse" }]

[package.dev-dependencies]
dev = [{ name = "forked" }]

[[package]]
name = "forked"
version = "1.0"
source = { git = "https://github.com/acme/forked?tag=v1#0123abc" }

[[package]]
name = "inhouse"
version = "3.0"
source = { registry = "https://private.example.org/simple" }

[[package]]
name = "tables"
version = "1.4"
source = { registry = "https://mirror.example.org/simple" }

[[package]]
name = "web-kit"
version = "2.1.0"
source = { registry = "https://mirror.example.org/simple" }
dependencies = [{ name = "tables" }]
"""

POETRY_LOCK = """
[[package]]
name = "Web_Kit"
version = "2.1.0"

[[package]]
name = "forked"
version = "1.0"
source = { type = "git", url = "git@github.com:acme/forked.git", reference = "v1" }

[[package]]
name = "inhouse"
version = "3.0"
source = { type = "legacy", url = "https://private.example.org/simple", reference = "company" }

[metadata]
content-hash = "0123"
"""

PACKAGE_JSON = {
    "dependencies": {"@ui/core": "^1.2.0", "old": "npm:Renamed@2.0.0", "forked": "acme/forked#v1"},
    "devDependencies": {"mine": "file:../mine"},
}


def _tarball(name, version, host="mirror.example.org"):
    return {"version": version, "resolved": f"https://{host}/{name}/-/file-{version}.tgz"}


PACKAGE_LOCK = {
    "lockfileVersion": 3,
    "packages": {
        "": PACKAGE_JSON,
        "../mine": {"version": "0.0.1"},
        "node_modules/mine": {"resolved": "../mine", "link": True},
        "node_modules/@ui/core": _tarball("@ui/core", "1.2.3"),
        "node_modules/old": {"name": "Renamed", **_tarball("Renamed", "2.0.0")},
        "node_modules/old/node_modules/@ui/core": _tarball("@ui/core", "0.9.0"),
        "node_modules/@corp/auth": _tarball("@corp/auth", "1.0.0", "private.example.org"),
        "node_modules/forked": {
            "version": "1.0.0",
            "resolved": "git+ssh://git@github.com/acme/forked.git#0123abc",
        },
    },
}

CARGO_LOCK = """version = 4

[[package]]
name = "app"
version = "0.1.0"
dependencies = ["forked", "random 0.9.0"]

[[package]]
name = "forked"
version = "1.0.0"
source = "git+https://github.com/acme/forked?branch=main#0123abc"
dependencies = ["random 0.8.0"]

[[package]]
name = "random"
version = "0.8.0"
source = "sparse+https://mirror.example.org/"

[[package]]
name = "random"
version = "0.9.0"
source = "sparse+https://mirror.example.org/"
"""

GO_MOD = """module example.org/app

go 1.22

require github.com/acme/router/v5 v5.1.0

require (
\tgithub.com/acme/cloud/service/files v1.2.0 // indirect
\t"github.com/acme/old" v1.0.0
\tgo.example.org/vanity v0.3.0
\texample.org/mine v0.0.0
)

replace github.com/acme/old => github.com/acme/forked v1.0.1
replace (
\texample.org/mine v0.0.0 => ../mine
\tgo.example.org/vanity v0.2.0 => github.com/acme/unused v0.2.0
)
exclude github.com/acme/router/v5 v5.0.0
"""

RENV_LOCK = {
    "R": {"Version": "4.4.0"},
    "Packages": {
        "forked": {
            "Version": "1.0",
            "Source": "GitHub",
            "RemoteHost": "api.github.com",
            "RemoteUsername": "acme",
            "RemoteRepo": "forked",
        },
        "Plain": {"Version": "0.5-1", "Source": "Repository"},
        "tidy": {
            "Version": "2.0",
            "Source": "Repository",
            "URL": "https://tidy.example.org,\nhttps://github.com/acme/tidy",
        },
    },
}

CYCLONEDX = {
    "bomFormat": "CycloneDX",
    "metadata": {"component": {"bom-ref": "app", "name": "app"}},
    "components": [
        {
            "bom-ref": "core",
            "name": "core",
            "purl": "pkg:npm/%40ui/core@1.2.3",
            "externalReferences": [
                {"type": "website", "url": "https://github.com/acme/site"},
                {"type": "vcs", "url": "git+https://github.com/acme/ui.git#packages/core"},
            ],
            "components": [{"name": "logs", "purl": "pkg:maven/org.acme/logs@2.0?type=jar"}],
        },
        {"name": "blob", "version": "7"},
        {"name": "/app/uv.lock", "type": "file"},
    ],
    "dependencies": [{"ref": "app", "dependsOn": ["core"]}, {"ref": "core"}],
}


def _spdx_package(key, purl, **fields):
    references = [{"referenceType": "purl", "referenceLocator": purl}]
    return {"SPDXID": key, "name": key, "externalRefs": references, **fields}


def _related(source, kind, target):
    return {"spdxElementId": source, "relationshipType": kind, "relatedSpdxElement": target}


SPDX = {
    "spdxVersion": "SPDX-2.3",
    "packages": [
        _spdx_package("app", "pkg:github/acme/app"),
        _spdx_package("kit", "pkg:pypi/web-kit@2.1.0", downloadLocation="NOASSERTION"),
        _spdx_package("action", "pkg:githubactions/acme/setup@4"),
        _spdx_package("tables", "pkg:pypi/tables@1.4", homepage="https://github.com/acme/tables"),
    ],
    "relationships": [
        _related("SPDXRef-DOCUMENT", "DESCRIBES", "app"),
        _related("app", "DEPENDS_ON", "kit"),
        _related("action", "DEV_DEPENDENCY_OF", "app"),
        _related("kit", "DEPENDS_ON", "tables"),
    ],
}

SPDX_3 = {
    "@graph": [
        {"type": "software_Sbom", "rootElement": ["app"]},
        {"type": "software_Package", "spdxId": "app", "name": "app"},
        {
            "type": "software_Package",
            "spdxId": "kit",
            "name": "kit",
            "software_packageUrl": "pkg:pypi/web-kit@2.1.0",
        },
        {"type": "Relationship", "relationshipType": "dependsOn", "from": "app", "to": ["kit"]},
    ]
}

PLAIN_LIST = """# What we run on
acme/tables
https://git.example.org/team/inhouse.git
pkg:cargo/random@0.9.0
"""

# A file's name: its content, and a line of `describe` for each dependency in it.
SAMPLES = {
    "requirements.txt": (
        REQUIREMENTS,
        [
            "pkg:generic/libs/mine direct local",
            "pkg:pypi/forked direct acme/forked",
            "pkg:pypi/inhouse direct git.example.org/team__inhouse",
            "pkg:pypi/tables direct",
            "pkg:pypi/web-kit@2.1.0 direct",
        ],
    ),
    "pyproject.toml": (
        PYPROJECT,
        [
            "pkg:pypi/checker direct",
            "pkg:pypi/forked direct acme/forked",
            "pkg:pypi/inhouse direct private",
            "pkg:pypi/speedup@1.0 direct",
            "pkg:pypi/web-kit direct",
        ],
    ),
    "uv.lock": (
        UV_LOCK,
        [
            "pkg:pypi/forked@1.0 direct acme/forked",
            "pkg:pypi/inhouse@3.0 direct private",
            "pkg:pypi/tables@1.4 indirect",
            "pkg:pypi/web-kit@2.1.0 direct",
        ],
    ),
    "poetry.lock": (
        POETRY_LOCK,
        [
            "pkg:pypi/forked@1.0 acme/forked",
            "pkg:pypi/inhouse@3.0 private",
            "pkg:pypi/web-kit@2.1.0",
        ],
    ),
    "package.json": (
        PACKAGE_JSON,
        [
            "pkg:npm/%40ui/core direct",
            "pkg:npm/renamed@2.0.0 direct",
            "pkg:npm/forked direct acme/forked",
            "pkg:npm/mine direct local",
        ],
    ),
    "package-lock.json": (
        PACKAGE_LOCK,
        [
            "pkg:npm/%40corp/auth@1.0.0 indirect private",
            "pkg:npm/%40ui/core@0.9.0 indirect",
            "pkg:npm/%40ui/core@1.2.3 direct",
            "pkg:npm/renamed@2.0.0 direct",
            "pkg:npm/forked@1.0.0 direct acme/forked",
            "pkg:npm/mine direct local",
        ],
    ),
    "Cargo.lock": (
        CARGO_LOCK,
        [
            "pkg:cargo/forked@1.0.0 direct acme/forked",
            "pkg:cargo/random@0.8.0 indirect",
            "pkg:cargo/random@0.9.0 direct",
        ],
    ),
    "go.mod": (
        GO_MOD,
        [
            "pkg:golang/example.org/mine@v0.0.0 direct local",
            "pkg:golang/github.com/acme/cloud/service/files@v1.2.0 indirect acme/cloud",
            "pkg:golang/github.com/acme/forked@v1.0.1 direct acme/forked",
            "pkg:golang/github.com/acme/router/v5@v5.1.0 direct acme/router",
            "pkg:golang/go.example.org/vanity@v0.3.0 direct",
        ],
    ),
    "renv.lock": (
        RENV_LOCK,
        ["pkg:cran/Plain@0.5-1", "pkg:cran/forked@1.0 acme/forked", "pkg:cran/tidy@2.0 acme/tidy"],
    ),
    "app.cdx.json": (
        CYCLONEDX,
        [
            "pkg:generic/blob@7 indirect",
            "pkg:maven/org.acme/logs@2.0 indirect",
            "pkg:npm/%40ui/core@1.2.3 direct acme/ui",
        ],
    ),
    "app.spdx.json": (
        SPDX,
        [
            "pkg:githubactions/acme/setup@4 direct acme/setup",
            "pkg:pypi/tables@1.4 indirect acme/tables",
            "pkg:pypi/web-kit@2.1.0 direct",
        ],
    ),
    "three.spdx.json": (SPDX_3, ["pkg:pypi/web-kit@2.1.0 direct"]),
    "list.txt": (
        PLAIN_LIST,
        [
            "pkg:cargo/random@0.9.0 direct",
            "pkg:generic/git.example.org/team__inhouse direct git.example.org/team__inhouse",
            "pkg:github/acme/tables direct acme/tables",
        ],
    ),
}


def text_of(content):
    return content if isinstance(content, str) else json.dumps(content, indent=2) + "\n"


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text_of(content), encoding="utf-8")
    return path


def describe(dependency):
    origin = "local" if dependency.local else "private" if dependency.private else ""
    words = [
        dependency.purl,
        {True: "direct", False: "indirect", None: ""}[dependency.direct],
        dependency.repository.name if dependency.repository else origin,
    ]
    return " ".join(filter(None, words))
