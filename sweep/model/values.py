"""The values of attributes: their types, and when two are the same."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime
from itertools import repeat
from operator import is_
from typing import Any

import numpy as np

from sweep.model.arrays import Bools, Values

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


# ISO 8601, to the microsecond. More digits would be rounded, so such a column stays text.
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d{1,6}0*)?)?(Z|[-+][\d:]{2,5})?")


@dataclass(frozen=True)
class Typed:
    """`values` holds booleans, numbers, datetime64[us], datetime64[D], or objects to be text."""

    values: Values
    missing: Bools
    utc: bool = False  # the timestamps are instants in UTC; otherwise they have no time zone

    @staticmethod
    def of(values: Values, *, parse_times: bool = False) -> "Typed":
        """Find the one type that holds all these values without rounding any.

        None, NaN and NaT are missing. With `parse_times`, text in ISO 8601 counts as a time.
        """
        if values.dtype.kind == "M" and values.dtype != "M8[D]":
            values = values.astype("M8[us]")
        if values.dtype.kind in "biufM":
            return Typed(values, values != values)
        values = values.astype(object, copy=False)
        missing = is_none(values)
        items = values[~missing].tolist()
        if parse_times and items:
            items = _parsed_times(items) or items
        present, utc = _in_one_type(items)
        if present is None:
            return Typed(values, missing)
        whole = np.zeros(len(values), present.dtype)
        whole[~missing] = present
        return Typed(whole, missing | (whole != whole), utc)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Values | slice) -> "Typed":
        return Typed(self.values[rows], self.missing[rows], self.utc)

    def tolist(self) -> list[Any]:
        """Python values, with None for each that is missing."""
        items: list[Any] = np.where(self.missing, None, self.values.astype(object)).tolist()  # type: ignore[call-overload]
        return [item and item.replace(tzinfo=UTC) for item in items] if self.utc else items

    def with_times_as_text(self) -> "Typed":
        """In ISO 8601, with a Z for UTC. A whole second has no decimals."""
        if self.values.dtype.kind != "M":
            return self
        stamps = np.datetime_as_string(self.values, timezone="UTC" if self.utc else "naive")
        texts = [stamp.replace(".000000", "") for stamp in stamps.tolist()]
        return Typed(np.array(texts, object), self.missing)

    def to_numpy(self) -> Values:
        """A copy with NaN or NaT where a value is missing, or None in a type that has neither."""
        if not self.missing.any():
            return self.values.copy()
        gap = {"f": np.nan, "M": np.datetime64("NaT", "D")}.get(self.values.dtype.kind)
        return np.where(self.missing, np.array(gap), self.values)


def is_none(values: Values) -> Bools:
    return np.fromiter(map(is_, values.tolist(), repeat(None)), np.bool_, len(values))


def _parsed_times(items: list[Any]) -> list[Any] | None:
    """The dates or timestamps that these texts spell, if every one spells one."""
    for pattern, kind in ((_DATE, date), (_TIMESTAMP, datetime)):
        if all(type(item) is str and pattern.fullmatch(item) for item in items):
            try:
                return list(map(kind.fromisoformat, items))
            except ValueError:  # such as a month 13
                return None
    return None


def _in_one_type(items: list[Any]) -> tuple[Values | None, bool]:
    """An array of these values, or None if only text holds them all; and whether it is in UTC."""
    types = set(map(type, items))
    if not types:
        return None, False
    if types <= {int, float} or types == {bool}:
        numbers = np.array(items)
        pairs = zip(items, numbers.tolist(), strict=True)
        rounded = len(types) > 1 and any(type(a) is int and a != b for a, b in pairs)
        fits = numbers.dtype.kind in ("bi" if float not in types else "f")
        return numbers if fits and not rounded else None, False
    if types == {date}:
        return np.array(items, "M8[D]"), False
    if all(issubclass(kind, datetime) for kind in types):
        zoned = {item.tzinfo is not None for item in items}
        if len(zoned) == 1 and not any(getattr(item, "nanosecond", 0) for item in items):
            clocks = np.array([item.replace(tzinfo=None) for item in items], "M8[us]")
            if zoned == {False}:
                return clocks, False
            return clocks - np.array([item.utcoffset() for item in items], "m8[us]"), True
    return None, False
