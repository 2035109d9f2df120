"""Reads software bills of materials in JSON: CycloneDX, and SPDX 2 and 3."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from packageurl import PackageURL

from storage.dependencies.addresses import host_of, repository_among, repository_at
from storage.dependencies.dependency import Dependency
from storage.dependencies.formats.go import module_repository
from storage.git.remote import Remote

_CYCLONEDX_LABELS = {"website": "homepage", "issue-tracker": "issues", "distribution": "download"}


def parse_purl(text: str) -> Dependency:
    """Return the dependency that a package URL names, with the repository if it tells."""
    dependency = Dependency.from_purl(text)
    qualifiers = dict(PackageURL.from_string(text).qualifiers or {})
    repository = repository_at(qualifiers.get("vcs_url"), is_git=True)
    if dependency.ecosystem in ("github", "githubactions", "gitlab", "bitbucket"):
        repository = repository_at(
            f"{dependency.ecosystem.removesuffix('actions')}:{dependency.name}"
        )
    elif dependency.ecosystem in ("golang", "swift"):
        repository = repository or module_repository(dependency.name)
    return replace(
        dependency,
        repository=repository or repository_at(qualifiers.get("download_url")),
        registry=host_of(qualifiers.get("repository_url")),
    )


def read_cyclonedx(document: dict[str, Any]) -> list[Dependency]:
    """Return a CycloneDX document's components, nested ones included, but not its files."""
    root = (document.get("metadata") or {}).get("component", {}).get("bom-ref")
    graph = {node["ref"]: node.get("dependsOn") for node in document.get("dependencies") or []}
    direct = set(graph.get(root) or [])
    components = list(_components(document))
    # Trivy puts a component for each lock file between the project and its dependencies.
    lock_files = {
        each.get("bom-ref")
        for each in components
        if each.get("type") == "application" and not each.get("purl")
    }
    direct |= {target for file in lock_files & direct for target in graph.get(file) or []}
    found = []
    for component in components:
        references = component.get("externalReferences") or []
        links = [(link.get("type", ""), link.get("url")) for link in references]
        sources = (repository_at(url, is_git=True) for kind, url in links if kind == "vcs")
        repository = next(filter(None, sources), None) or repository_among(
            (_CYCLONEDX_LABELS.get(kind, kind), url) for kind, url in links
        )
        name = "/".join(filter(None, [component.get("group"), component.get("name")]))
        dependency = _package(component.get("purl"), name, component.get("version"), repository)
        found.append(replace(dependency, direct=_is_among(component.get("bom-ref"), direct)))
    return found


def read_spdx(document: dict[str, Any]) -> list[Dependency]:
    """Return the packages of an SPDX 2 document, but for the project that it describes."""
    edges = [_edge(relationship) for relationship in document.get("relationships") or []]
    described = {*document.get("documentDescribes", [])}
    described |= {target for _, kind, target in edges if kind == "DESCRIBES"}
    # Some tools describe every package. The project is the one that has the others, and no purl.
    roots = described & {source for source, _, _ in edges}
    roots -= {target for _, kind, target in edges if kind == "DEPENDS_ON"}
    packages = document.get("packages", [])
    if len(described) > 1:
        roots -= {package.get("SPDXID") for package in packages if _spdx_purl(package)}
    direct = {target for source, kind, target in edges if kind == "DEPENDS_ON" and source in roots}
    found = []
    for package in packages:
        if package.get("SPDXID") in roots:
            continue
        links = [("source", package.get("downloadLocation")), ("homepage", package.get("homepage"))]
        dependency = _package(
            _spdx_purl(package),
            package.get("name"),
            package.get("versionInfo"),
            repository_among(links),
        )
        found.append(replace(dependency, direct=_is_among(package.get("SPDXID"), direct)))
    return found


def read_spdx_3(document: dict[str, Any]) -> list[Dependency]:
    """Return the packages of an SPDX 3 document, but for the project that it describes."""
    elements = document["@graph"]
    roots = {root for element in elements for root in element.get("rootElement", [])}
    direct = {
        target
        for element in elements
        if element.get("relationshipType") == "dependsOn" and element["from"] in roots
        for target in element["to"]
    }
    found = []
    for element in elements:
        if element.get("type") == "software_Package" and element["spdxId"] not in roots:
            dependency = _package(
                element.get("software_packageUrl"),
                element.get("name"),
                element.get("software_packageVersion"),
                repository_at(element.get("software_downloadLocation"))
                or repository_at(element.get("software_homePage")),
            )
            found.append(replace(dependency, direct=_is_among(element["spdxId"], direct)))
    return found


def _components(parent: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for component in parent.get("components") or []:
        if component.get("type") != "file":
            yield component
        yield from _components(component)


def _spdx_purl(package: dict[str, Any]) -> str | None:
    references = package.get("externalRefs") or []
    purls = (each["referenceLocator"] for each in references if each["referenceType"] == "purl")
    return next(purls, None)


def _edge(relationship: dict[str, str]) -> tuple[str, str, str]:
    """Return (source, kind, target), with the kinds that point backwards turned round."""
    source, target = relationship["spdxElementId"], relationship["relatedSpdxElement"]
    kind = relationship["relationshipType"]
    if kind.endswith("DEPENDENCY_OF"):
        return target, "DEPENDS_ON", source
    return (target, "DESCRIBES", source) if kind == "DESCRIBED_BY" else (source, kind, target)


def _package(
    purl: str | None, name: str | None, version: object, repository: Remote | None
) -> Dependency:
    """Return a package by its purl. One whose purl is missing or malformed goes by its name."""
    name = (name or "").strip("/: ") or "unnamed"
    dependency = Dependency("generic", name, str(version) if version else None)
    with suppress(ValueError):
        dependency = parse_purl(purl or "")
    return replace(dependency, repository=dependency.repository or repository)


def _is_among(reference: str | None, direct: set[str]) -> bool | None:
    return reference in direct if direct else None
