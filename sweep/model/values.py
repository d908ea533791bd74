"""When two values of an attribute are the same."""

import re
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

import numpy as np

_MISSING_IN_PANDAS = ("NAType", "NaTType")
_NUMBER = re.compile(r"(?:\+|(-))?(\d+)(?:\.(\d+))?")
_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d)?)(\.\d+)?(Z|[-+][\d:]{2,5})?")


def value_key(value: Any) -> str:
    """A value as a table would hold it, so that 1, 1.0, "1" and "+1" agree. Missing is empty."""
    if isinstance(value, float | np.floating):
        value = None if np.isnan(value) else int(value) if value.is_integer() else value
    if value is None or type(value).__name__ in _MISSING_IN_PANDAS:
        return ""
    text = str(value).strip()
    if isinstance(value, Decimal) and "." in (text := f"{value:f}"):
        text = text.rstrip("0").rstrip(".")  # A database pads each to the decimals of its column.
    if text.lower() in ("true", "false"):
        return text.lower()
    if ":" in text and (stamp := _MOMENT.fullmatch(text)):
        return _moment(*stamp.groups("")) or text
    if not (number := _NUMBER.fullmatch(text)):
        return text
    # Leading zeros stay, since "007" is a code. OpenStreetMap has layers such as "+1" and "-0".
    minus, whole, decimals = number.groups("")
    size = f"{whole}.{decimals}" if decimals.strip("0") else whole
    return size if size == "0" else minus + size


def _moment(clock: str, fraction: str, zone: str) -> str | None:
    """Each format spells a time its own way, and a table may give midnight as the bare date."""
    try:
        moment = datetime.fromisoformat(clock + zone)
        moment = moment.astimezone(UTC).replace(tzinfo=None) if zone else moment
    except (ValueError, OverflowError):
        return None
    text = moment.isoformat() + fraction.rstrip("0").rstrip(".") + ("Z" if zone else "")
    return text.removesuffix("T00:00:00")
