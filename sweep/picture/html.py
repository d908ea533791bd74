"""The files in page/ and a payload, joined into one HTML file that needs nothing else."""

import base64
import hashlib
import json
import re
from dataclasses import asdict
from importlib.resources import files
from typing import Any

from sweep.model.table import Table
from sweep.picture import look
from sweep.picture.marks import FILL_OPACITY, MARKS, TINT_OPACITY
from sweep.picture.payload import describe_input, describe_result

MOST_FEATURE_TEXT = 16_000_000  # characters


def page(table: Table) -> str:
    """A page on which to explore a result."""
    return assemble(
        input=describe_input(table.segments, table.features.values, MOST_FEATURE_TEXT),
        result=describe_result(table),
        caption=asdict(look.full_caption(table.caption, table.segments)),
        sphere=table.sphere,
        editable=False,
    )


def assemble(**payload: Any) -> str:
    """The page, or the canvas, with this payload."""
    payload["look"] = {
        "paper": look.PAPER,
        "lines": look.LINES,
        "marks": [mark._asdict() for mark in MARKS.values()],
        "fillOpacity": FILL_OPACITY,
        "tintOpacity": TINT_OPACITY,
    }
    return joined("index.html", payload)


def joined(template: str, payload: Any) -> str:
    """A file of page/, with its scripts, its style sheets and the payload put inside it."""
    hashes = []

    def inline_script(tag: re.Match[str]) -> str:
        code = "\n" + _read(tag[1])
        hashes.append(base64.b64encode(hashlib.sha256(code.encode()).digest()).decode())
        return f"<script>{code}</script>"

    text = re.sub(r'<script src="(.+?)"></script>', inline_script, _read(template))
    text = re.sub(
        r'<link rel="stylesheet" href="(.+?)">',
        lambda tag: f"<style>\n{_read(tag[1])}</style>",
        text,
    )
    text = text.replace("{{script hashes}}", " ".join(f"'sha256-{each}'" for each in hashes))
    # Users' text goes in last, and without a "<" it cannot end its element.
    data = json.dumps(payload, separators=(",", ":")).replace("<", "\\u003c")
    return text.replace("{{payload}}", data)


def _read(name: str) -> str:
    return files("sweep.picture").joinpath("page", name).read_text(encoding="utf-8")
