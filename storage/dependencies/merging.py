"""Joins the mentions of one package in several files."""

from dataclasses import replace

from storage.dependencies.dependency import Dependency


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
    # One file may show that a name is private, and another give a second version of it.
    private = {
        key for key, known in packages.items() if any(e.private and not e.repository for e in known)
    }
    joined = [
        replace(dependency, private=True) if key in private else dependency
        for key, known in packages.items()
        for dependency in known
    ]
    return sorted(joined, key=lambda each: (each.ecosystem, each.name, each.version or ""))


def _is_mention(new: Dependency, old: Dependency) -> bool:
    same_source = new.repository == old.repository or not (new.repository and old.repository)
    return same_source and new.version in (None, old.version)
