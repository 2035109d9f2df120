"""Fills a template, and packs it with its data, styles and scripts into one file."""

import base64
import gzip
import hashlib
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from storage.workspace import REPORT
from tasks.report import assets, templates, wording

MOST_CHARTED = 10_000
STYLES = ("page.css", "tables.css", "charts.css")
SCRIPTS = ("dom.js", "format.js", "data.js", "charts.js", "table.js", "dialog.js")


@dataclass(frozen=True)
class Remarks:
    """What the flow knows of the data, and the stages' files do not."""

    notes: list[str]
    synthetic: bool


@dataclass(frozen=True)
class PageContent:
    """One part of a page: its scripts, the `data` that they read, and what the template shows."""

    scripts: list[str] = field(default_factory=list)
    data: dict[str, Any] = field(default_factory=dict)  # a frame becomes a list of rows
    shown: dict[str, Any] = field(default_factory=dict)


def write_page(out: Path, name: str, remarks: Remarks, *parts: PageContent) -> None:
    """Write report.html from the template and the script called `name`, and from the parts."""
    import jinja2
    from plotly.offline import get_plotlyjs

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(templates.__name__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= wording.FILTERS
    scripts = [script for part in parts for script in part.scripts]
    data = {key: value for part in parts for key, value in part.data.items()}
    shown = {key: value for part in parts for key, value in part.shown.items()}
    plotly, code = get_plotlyjs(), [_asset(file) for file in (*SCRIPTS, *scripts, f"{name}.js")]
    page = environment.get_template(f"{name}.html").render(
        shown,
        remarks=remarks,
        most_charted=MOST_CHARTED,
        styles=map(_asset, STYLES),
        plotly=plotly,
        scripts=code,
        script_hashes=[_base64(hashlib.sha256(text.encode()).digest()) for text in (plotly, *code)],
        data=_packed(data),
    )
    (out / REPORT).write_bytes(page.encode())


@cache
def _asset(name: str) -> str:
    return (files(assets) / name).read_text(encoding="utf-8")


def _packed(data: dict[str, Any]) -> str:
    """Compress the data into Base64, which cannot end the element that holds it."""

    def encode(frame: pl.DataFrame) -> dict[str, Any]:
        return {"$columns": frame.to_dict(as_series=False)}

    return _base64(gzip.compress(msgspec.json.encode(data, enc_hook=encode), 6, mtime=0))


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
