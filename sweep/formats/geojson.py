"""GeoJSON: a collection, a feature or a geometry, or any number of them in a row."""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from sweep.formats.digits import by_line, refuse_long_numbers
from sweep.formats.shapes import warn_of_bare_features
from sweep.model.errors import error_at
from sweep.model.features import NESTING_LIMIT, Features
from sweep.model.labels import choose_labels
from sweep.model.segments import Segments
from sweep.model.source import Source

# U+001E leads each item of a GeoJSON text sequence (RFC 8142).
_BETWEEN = re.compile(r"[\s\x1e,]*")


def read_geojson(text: str, name: str) -> Segments:
    refuse_long_numbers(text, by_line(name))
    documents = list(_documents(text, name))
    # Features that stand alone are known by their line, and those of a collection by number.
    lines = [line for line, _ in documents]
    alone = len(set(lines)) == len(lines) > 1 and not any(
        isinstance(document, list) or "features" in document for _, document in documents
    )
    features = Features(
        lambda at: f"{name}, line {lines[at]}" if alone else f"{name}, feature {at + 1}"
    )
    for _, document in documents:
        for item in document if isinstance(document, list) else [document]:
            features.add(item)
    attributes = features.attributes()
    labels = choose_labels(attributes, np.array(lines) if alone else np.arange(len(features)) + 1)
    source = Source(labels, name, attributes, features.crs)
    return warn_of_bare_features(features.segments(source, "decimal", typed=True), name)


def _documents(text: str, name: str) -> Iterator[tuple[int, Any]]:
    """Each JSON value in the text, with its line."""
    decoder = json.JSONDecoder(strict=False)
    line, start, end = 1, 0, 0
    while (gap := _BETWEEN.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            document, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            found = error.msg.removesuffix(" at").removesuffix(" starting")
            cause = f"not valid JSON at column {error.colno}: {found[0].lower()}{found[1:]}"
            raise error_at(name, error.lineno, cause) from None
        except RecursionError:
            cause = f"the JSON is nested too deeply; the limit is {NESTING_LIMIT} collections"
            raise error_at(name, line, cause) from None
        if not isinstance(document, dict | list):
            raise error_at(name, line, "expected a GeoJSON object, which starts with {")
        if isinstance(document, dict) and _is_a_relative(document):
            raise error_at(name, line, "this is TopoJSON or Esri JSON; read it with --from gis")
        yield line, document


def _is_a_relative(document: dict[str, Any]) -> bool:
    return document.get("type") == "Topology" or "geometryType" in document
