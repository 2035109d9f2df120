"""Text for Markdown: the artifacts of the Prefect UI, and the summary of `check`."""

import re

_MARKUP = re.compile(
    r"""
    [\\`*\[\]<>|&~\#$@]
    | (?<![^\W_])_ | _(?![^\W_])   # inside a word, an underscore is no emphasis
    | :(?=\S) | (?<=www)\.         # a bare address or an emoji
    | ^[-+]                        # a list
    """,
    re.VERBOSE | re.IGNORECASE,
)


def literal(text: str) -> str:
    """Return Markdown that shows this text on one line: no link, image, HTML or table cell."""
    escaped = _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
    return re.sub(r"^(\d+)([.)])(?!\S)", r"\1\\\2", escaped)
