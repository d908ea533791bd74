"""The pages: each is files of page/ and a payload, joined into one that needs nothing else."""

import base64
import hashlib
import json
import re
from dataclasses import asdict
from importlib.resources import files
from typing import Any

import numpy as np

from sweep.model.kinds import KINDS, Case
from sweep.model.segments import Segments
from sweep.model.table import Table
from sweep.picture import look
from sweep.picture.look import MARKS
from sweep.picture.payload import describe_input, describe_result
from sweep.picture.shapes import fit

MOST_FEATURE_TEXT = 16_000_000  # characters


def page(table: Table) -> str:
    """A page on which to explore a result."""
    return assemble(
        input=describe_input(
            table.segments, table.kept.values(), table.features.values, MOST_FEATURE_TEXT
        ),
        result=describe_result(table),
        caption=asdict(look.full_caption(table.caption, table.segments)),
        sphere=table.sphere,
        editable=False,
    )


def assemble(**payload: Any) -> str:
    """The page, or the canvas, with this payload."""
    payload["look"] = {
        "paper": look.PAPER,
        "grid": look.GRID,
        "selected": look.SELECTED,
        "lines": look.LINES,
        "marks": [mark._asdict() for mark in MARKS.values()],
        "fillOpacity": look.FILL_OPACITY,
    }
    return _joined("index.html", payload)


def trace_page(segments: Segments, steps: list[dict[str, Any]]) -> str:
    """A page that steps through a sweep. `steps` are as in the JSON Lines."""
    ends = [(x, y) for x, y in segments.coordinates.reshape(-1, 2).tolist()]
    # Every end and every crossing is an event, so these are all the points that the page needs.
    events = dict.fromkeys((step["x"], step["y"]) for step in steps)
    numbers = {point: number for number, point in enumerate(events)}
    points = np.array(list(numbers)).reshape(-1, 2)
    payload = {
        "title": ", ".join(filter(None, look.file_names(segments))),
        "points": points.tolist(),
        # Browsers draw in 32-bit floats, so the points are fitted here.
        "fitted": fit(points, (1.0, 1.0), look.y_down(segments)).tolist(),
        "yDown": look.y_down(segments),
        "segments": np.reshape([numbers[end] for end in ends], (-1, 2)).tolist(),
        "labels": [segments.labels[feature] for feature in segments.features.tolist()],
        "steps": [
            {
                **{name: step[name] for name in ("event", "status", "tests", "found")},
                "at": numbers[step["x"], step["y"]],
                "queue": [numbers[point] for point in step["queue"]],
            }
            for step in steps
        ],
        "cases": {
            case.value: case.name.replace("NON_", "NON-").replace("_", " ").lower() for case in Case
        },
        "marks": {kind: MARKS[kind]._asdict() for kind in KINDS},
    }
    return _joined("trace.html", payload)


def _joined(template: str, payload: Any) -> str:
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
