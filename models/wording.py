"""Writes counts with their nouns, for the sentences of every layer above storage."""


def counted(count: int, one: str, many: str = "") -> str:
    """Write a count with its noun, in the singular or the plural."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def repositories(count: int) -> str:
    """Write a number of repositories."""
    return counted(count, "repository", "repositories")
