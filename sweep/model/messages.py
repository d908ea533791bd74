"""Phrases that messages share."""

import re
from collections.abc import Iterable

# Control codes, and the marks that reorder the text after them.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Text for a terminal, with what would steer it spelt out. Tabs and newlines stay."""
    return _UNPRINTABLE.sub(lambda code: code[0].encode("unicode_escape").decode(), text)


def counted(count: int, noun: str, plural: str | None = None) -> str:
    plural = plural or noun + ("es" if noun.endswith(("ch", "ss")) else "s")
    return f"{count:,} {noun if count == 1 else plural}"


def those_found(counts: Iterable[tuple[str, int]]) -> str:
    """As in "1 crossing, 2 touches". A noun with a count of zero is left out."""
    return ", ".join(counted(count, noun) for noun, count in counts if count)
