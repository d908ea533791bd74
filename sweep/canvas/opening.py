"""The page that the canvas opens with."""

import hashlib
import json
from dataclasses import asdict

import numpy as np

from sweep.canvas.saving import describe_saving
from sweep.model.numbers import Reading
from sweep.model.segments import Segments
from sweep.model.table import Caption
from sweep.picture.html import assemble
from sweep.picture.look import full_caption
from sweep.picture.payload import describe_input

# Attributes that the page lacks cannot be saved, so allow nearly the longest string of a browser.
MOST_FEATURE_TEXT = 200_000_000


def opening_page(segments: Segments, numbers: Reading) -> tuple[str, str]:
    """The page, and a fingerprint of the geometry in it."""
    described = describe_input(segments, np.empty(0, np.int64), MOST_FEATURE_TEXT)
    caption = Caption("", "; ".join(dict.fromkeys(segments.notes)))
    # The browser keeps edits under this name, so that they never land on another input.
    # Changing how it is made would strand the edits that browsers hold.
    geometry = json.dumps([described[part] for part in ("vertices", "offsets", "features")])
    fingerprint = hashlib.sha256(f"{geometry}{len(described['records'])}".encode()).hexdigest()
    page = assemble(
        input=described,
        result=None,
        caption=asdict(full_caption(caption, segments)),
        sphere=False,
        editable=True,
        numbers=numbers,
        fingerprint=fingerprint,
        saving=describe_saving(segments, None in described["records"]),
    )
    return page, fingerprint
