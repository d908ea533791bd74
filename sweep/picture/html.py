"""The pages: each is files of page/ and a payload, joined into one that needs nothing else."""

import base64
import hashlib
import json
from importlib.resources import files
from typing import Any

import numpy as np

from sweep.model.errors import InputError
from sweep.model.kinds import KINDS, Case
from sweep.model.segments import Segments
from sweep.model.table import Table
from sweep.picture import look
from sweep.picture.look import MARKS
from sweep.picture.payload import describe_input, describe_result
from sweep.picture.shapes import fit

MOST_CHARACTERS = 500_000_000  # A browser has no longer strings.

# The scripts of each page, in the order that they run.
_PAGE = "elements payload arcs drawing camera pen map pointer search sidebar card main"
_CANVAS = _PAGE.replace("main", "snapping history saving engine editor main")
_TRACE = "elements trace"


def page(table: Table) -> str:
    """A page on which to explore a result."""
    return assemble(
        input=describe_input(table.segments, table.kept.values()),
        result=describe_result(table),
        question=look.shortened(table.caption.question, table.segments),
        summary=look.shortened(table.caption.summary, table.segments),
        sphere=table.sphere,
    )


def assemble(**payload: Any) -> str:
    """The page with this payload, or the canvas if that says `editable`."""
    payload["look"] = {
        "paper": look.PAPER,
        "grid": look.GRID,
        "selected": look.SELECTED,
        "lines": look.LINES,
        "marks": [mark._asdict() for mark in MARKS.values()],
        "fillOpacity": look.FILL_OPACITY,
    }
    return _joined("index", _CANVAS if payload.get("editable") else _PAGE, payload)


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
    return _joined("trace", _TRACE, payload)


def _joined(name: str, scripts: str, payload: Any) -> str:
    """The frame that the pages share, around one's body, style sheet, scripts and payload."""
    # Without a "<", users' text cannot end its element.
    data = json.dumps(payload, separators=(",", ":")).replace("<", "\\u003c")
    if len(data) > MOST_CHARACTERS:
        raise InputError(
            f"a page holds {MOST_CHARACTERS:,} characters, and this one needs {len(data):,}; "
            "take fewer features or attributes, or draw it with -o result.svg"
        )
    code = '"use strict";\n' + "".join(_read(f"{script}.js") for script in scripts.split())
    return _read("frame.html").format(
        digest=base64.b64encode(hashlib.sha256(code.encode()).digest()).decode(),
        style=_read("frame.css") + _read(f"{name}.css"),
        body=_read(f"{name}.html"),
        payload=data,
        code=code,
    )


def _read(name: str) -> str:
    return files("sweep.picture").joinpath("page", name).read_text(encoding="utf-8")
