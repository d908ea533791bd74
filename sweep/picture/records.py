"""Features' labels and attributes as the page holds them.

A value is None, a string, or a list that holds the JSON text of anything else. So it shows as
text and is saved in its own type, and JavaScript never rounds a long id.
"""

import json
import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from sweep.model.arrays import Values
from sweep.model.segments import Segments
from sweep.model.table import as_text, cells

Value: TypeAlias = str | list[str] | None
# A label, then the position of each attribute that has a value, followed by that value.
Record: TypeAlias = list[Value | int]


def records_of(segments: Segments) -> tuple[list[Record], list[int]]:
    """One record for each feature, and about how many characters it takes."""
    records: list[Record] = []
    sizes: list[int] = []
    for source in segments.sources:
        first = len(records)
        labels = list(map(str, source.labels.tolist()))
        records += ([label] for label in labels)
        sizes += (len(label) + 5 for label in labels)
        for position, column in enumerate(source.attributes.values()):
            values = cells(column) if isinstance(column, np.ndarray) else column
            for feature, given in enumerate(values, first):
                if given is not None and (value := _value(given)) is not None:
                    records[feature] += position, value
                    sizes[feature] += len(value if isinstance(value, str) else value[0]) + 6
    return records, sizes


def is_empty(column: Sequence[Any] | Values) -> bool:
    """Whether no feature has a value for an attribute."""
    return all(given is None or _value(given) is None for given in column)


def _value(value: Any) -> Value:
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bool):
        return [str(value).lower()]
    if isinstance(value, int | float):
        return [str(value)] if isinstance(value, int) or math.isfinite(value) else None
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if not isinstance(value, dict | list):
        return str(value)
    try:
        return [json.dumps(value, ensure_ascii=False, allow_nan=False, default=str)]
    except ValueError:
        # JSON has no NaN or infinity.
        return as_text(value)
