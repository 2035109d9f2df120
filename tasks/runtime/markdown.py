"""Text for the Prefect UI, which reads artifacts as Markdown."""

import re


def literal(text: str) -> str:
    """Markdown that shows exactly this text, on one line: no link, image, HTML or table cell."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))
