"""When two values of an attribute are the same."""

import re
from typing import Any

import numpy as np

_MISSING_IN_PANDAS = ("NAType", "NaTType")
_WHOLE_WITH_A_POINT = re.compile(r"(-?\d+)\.0+")


def value_key(value: Any) -> str:
    """A value as a table would hold it, so that 1, 1.0 and "1" agree. Missing is empty."""
    if isinstance(value, float | np.floating):
        value = None if np.isnan(value) else int(value) if value.is_integer() else value
    if value is None or type(value).__name__ in _MISSING_IN_PANDAS:
        return ""
    text = str(value).strip()
    if text.lower() in ("true", "false"):
        return text.lower()
    whole = _WHOLE_WITH_A_POINT.fullmatch(text)
    return whole[1] if whole else text
