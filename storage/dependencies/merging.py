"""What only a whole list of dependencies shows: which are private, and which are the same."""

from collections import Counter
from dataclasses import replace

from packageurl.contrib import purl2url

from storage.dependencies.addresses import host_of
from storage.dependencies.dependency import Dependency


def marked_private(dependencies: list[Dependency]) -> list[Dependency]:
    """Mark the packages of a file that come from a registry other than the public one.

    A file that never uses the public registry goes through a mirror: its most used registry.
    """
    shared = set()
    for ecosystem in {dependency.ecosystem for dependency in dependencies}:
        example = f"pkg:{ecosystem}/{'group/' * (ecosystem == 'maven')}name@1"
        public = host_of(purl2url.get_download_url(example) or purl2url.get_repo_url(example))
        hosts = Counter(
            each.registry or public
            for each in dependencies
            if each.ecosystem == ecosystem and not (each.local or each.private)
        )
        usual = public if public in hosts or not hosts else hosts.most_common(1)[0][0]
        shared |= {(ecosystem, usual), (ecosystem, None)}
    return [
        each if (each.ecosystem, each.registry) in shared else replace(each, private=True)
        for each in dependencies
    ]


def merged(dependencies: list[Dependency]) -> list[Dependency]:
    """Join the mentions of one package. A manifest's range joins the version that is locked."""
    packages: dict[tuple[str, str], list[Dependency]] = {}
    # Those that say most come first, so that the others find them.
    for new in sorted(dependencies, key=lambda each: (not each.version, not each.local)):
        known = packages.setdefault((new.ecosystem, new.name), [])
        matches = [place for place, old in enumerate(known) if _is_mention(new, old)]
        if not matches:
            known.append(new)
            continue
        place = max(matches, key=lambda place: bool(known[place].direct))
        old = known[place]
        known[place] = replace(
            old,
            direct=old.direct or (old.direct if new.direct is None else new.direct),
            repository=old.repository or new.repository,
            private=old.private or new.private,
            files=tuple(dict.fromkeys(old.files + new.files)),
        )
    joined = [dependency for known in packages.values() for dependency in known]
    return sorted(joined, key=lambda each: (each.ecosystem, each.name, each.version or ""))


def _is_mention(new: Dependency, old: Dependency) -> bool:
    same_source = new.repository == old.repository or not (new.repository and old.repository)
    return same_source and new.version in (None, old.version)
